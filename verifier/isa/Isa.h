//===- Isa.h - All that the analysis knows of a target ----------*- C++ -*-===//
//
// One implementation for each instruction set: its registers, its calling
// convention, and its lifter.
//
//===----------------------------------------------------------------------===//

#ifndef ONSOC_VERIFIER_ISA_ISA_H
#define ONSOC_VERIFIER_ISA_ISA_H

#include "verifier/isa/Effect.h"
#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringRef.h"
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace onsoc::verifier {

/// A whole register. No two overlap, and each starts at a multiple of its size
/// or of 8.
struct Register {
  enum class Class : uint8_t {
    General,
    /// Also mask, MMX and x87 registers.
    Vector,
    /// Also sticky status bits, such as those of MXCSR and FPSCR.
    Flag,
    /// On-chip storage. The analysis makes whatever is read from it secret.
    Debug,
    /// Public on entry, and kept by calls: a thread pointer, a segment base.
    System,
  };

  Slice Bytes;
  Class Is;
};

/// The register file, and the C calling convention of Linux (hard-float).
struct Abi {
  unsigned PointerSize;
  std::vector<Register> Registers;
  /// The end of the register file, for the lifter's own use. These bytes mean
  /// nothing from one instruction to the next.
  Slice Temporaries;

  /// Four bytes, in the order N, Z, V, C. Any other flags lie elsewhere. A
  /// target that has none keeps them among its temporaries.
  Slice Flags;
  /// Whether A - B sets C when A is below B (x86), or clears it (Arm).
  bool CarryIsBorrow;

  Slice StackPointer;
  /// A processor may round the stack pointer down to a multiple of this.
  unsigned StackGranule = 1;
  /// Empty if a call pushes the return address.
  Slice LinkRegister;
  /// Holds the address for a large result, if no argument register does.
  Slice ResultPointer;
  /// Always holds the address `__global_pointer$`, if the target has one.
  Slice GlobalPointer;
  /// In order. A vector here has the width of a 128-bit argument.
  std::vector<Slice> IntegerArguments, VectorArguments;
  std::vector<Slice> IntegerResults, VectorResults;
  /// Just the bytes that a callee keeps, without the stack pointer.
  std::vector<Slice> CalleeSaved;
};

/// Not thread-safe: each thread creates its own.
class Isa {
public:
  virtual ~Isa() = default;

  virtual const Abi &abi() const = 0;

  /// Lifts the instruction that starts Code. Address has no Thumb bit.
  virtual Instruction lift(llvm::ArrayRef<uint8_t> Code, uint64_t Address,
                           DecodeMode Mode) = 0;
  /// Its text, in the syntax that llvm-objdump uses (AT&T on x86), with one
  /// space after the mnemonic. Empty if it cannot be decoded.
  virtual std::string print(llvm::ArrayRef<uint8_t> Code, uint64_t Address,
                            DecodeMode Mode) = 0;
  /// Without decoding: an address within each instruction of Code, which lies
  /// at Start, that may name the variable at Named. Nothing if it cannot tell.
  virtual std::optional<std::vector<uint64_t>>
  findMentions(llvm::ArrayRef<uint8_t> /*Code*/, uint64_t /*Start*/,
               uint64_t /*Named*/) const {
    return std::nullopt;
  }
  /// Every mnemonic that the lifter has a rule for.
  virtual std::vector<llvm::StringRef> mnemonics() const = 0;

  /// Any name that the assembler takes, in lower case and without a `%`.
  virtual std::optional<Slice> findRegister(llvm::StringRef Name) const = 0;
  /// The name to report for bytes of one register: a general register's full
  /// name (`rax`), or the narrowest vector name that covers them (`ymm3`).
  virtual std::string registerName(Slice Bytes) const = 0;
};

} // namespace onsoc::verifier

#endif // ONSOC_VERIFIER_ISA_ISA_H
