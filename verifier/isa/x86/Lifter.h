//===- Lifter.h - One x86-64 instruction being lifted -----------*- C++ -*-===//
//
// Gives the rules their operands, in Intel's order, and hides what is the same
// for them all: addressing, AVX-512 masks and broadcasts, and which writes
// clear the rest of a register.
//
//===----------------------------------------------------------------------===//

#ifndef ONSOC_VERIFIER_ISA_X86_LIFTER_H
#define ONSOC_VERIFIER_ISA_X86_LIFTER_H

#include "verifier/isa/EffectBuilder.h"
#include "verifier/isa/Family.h"
#include "verifier/isa/x86/Prefixes.h"
#include "verifier/isa/x86/Registers.h"

namespace onsoc::verifier::x86 {

/// An operand as it is written in assembly.
struct Argument {
  enum class Kind : uint8_t { None, Register, Immediate, Memory, X87Register };

  Kind Is = Kind::None;
  unsigned Size = 0;
  /// The register, or the base of an address.
  Slice Bytes;
  /// The immediate, or the displacement.
  int64_t Value = 0;
  Slice Index, Segment;
  uint8_t Scale = 1;
  bool RipRelative = false;

  bool isRegister() const { return Is == Kind::Register; }
  bool isImmediate() const { return Is == Kind::Immediate; }
  bool isMemory() const { return Is == Kind::Memory; }
  bool isIn(Bank Registers) const {
    return isRegister() && Bytes.overlaps(Registers.all());
  }
};

class Lifter : public EffectBuilder {
public:
  using EffectBuilder::EffectBuilder;

  llvm::StringRef Mnemonic;
  Parameters Row;
  Encoding Encoded;
  llvm::SmallVector<Argument, 5> Arguments;
  uint64_t Address = 0, NextAddress = 0;

  unsigned count() const { return Arguments.size(); }
  const Argument &argument(unsigned I);
  unsigned size(unsigned I) { return argument(I).Size; }
  int64_t immediate(unsigned I);

  /// The value of an operand: a constant, a register, or a loaded temporary.
  Operand read(unsigned I);
  /// Unless Masked, a write mask does not decide which bytes are loaded.
  Slice readRegister(unsigned I, bool Masked = true);
  /// Where to compute a new value for an operand, before commit().
  Slice destination(unsigned I);
  /// Makes Value the value of an operand.
  void commit(unsigned I, Slice Value);
  void write(unsigned I, Operand Value);
  void writeRegister(Slice Register, Operand Value);

  /// Where a memory operand is. It is computed once, so that it stays right
  /// when the instruction changes a register that it is made from.
  Location location(unsigned I);
  /// Base + Index * Scale, and the segment's base.
  Location locate(const Argument &Memory, Slice Index);

  /// The condition that the mnemonic names after Stem, unless it is parity.
  std::optional<Condition> condition(llvm::StringRef Stem);
  /// A byte that is 1 if that condition holds, and otherwise 0.
  Slice conditionHolds(llvm::StringRef Stem);

  void push(Slice Value);
  void pop(Slice Dst);

private:
  std::optional<std::pair<unsigned, Location>> Located;
};

using Table = llvm::ArrayRef<Family<Lifter>>;

Table integerFamilies();
Table bitFamilies();
Table transferFamilies();
Table controlFamilies();
Table maskFamilies();
Table floatStateFamilies();

} // namespace onsoc::verifier::x86

#endif // ONSOC_VERIFIER_ISA_X86_LIFTER_H
