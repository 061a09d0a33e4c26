//===- Lifter.h - One RISC-V instruction being lifted -----------*- C++ -*-===//
//
// Rules see a compressed instruction as the one that it stands for, and no
// alias.
//
//===----------------------------------------------------------------------===//

#ifndef ONSOC_VERIFIER_ISA_RISCV_LIFTER_H
#define ONSOC_VERIFIER_ISA_RISCV_LIFTER_H

#include "verifier/isa/EffectBuilder.h"
#include "verifier/isa/Family.h"
#include "verifier/isa/riscv/Registers.h"

namespace onsoc::verifier::riscv {

enum Trait : uint8_t {
  Signed = 1 << 0,
  /// The second source is inverted.
  Inverts = 1 << 1,
  /// The first source is its low half, zero-extended.
  FromHalf = 1 << 2,
};

class Lifter : public EffectBuilder {
public:
  Lifter(const Abi &Target, Instruction &Result, llvm::StringRef Operands);

  llvm::StringRef Mnemonic;
  Parameters Row;
  uint64_t Address = 0, NextAddress = 0;

  /// Registers, numbers and names. `8(sp)` is two terms.
  unsigned count() const { return Terms.size(); }
  llvm::StringRef term(unsigned I);
  bool isZero(unsigned I) { return term(I) == "zero"; }
  int64_t immediate(unsigned I);

  /// A number, or the low Size bytes of a register.
  Operand read(unsigned I, unsigned Size = 8);
  Slice readRegister(unsigned I, unsigned Size = 8) {
    return inRegister(read(I, Size), Size);
  }
  /// The address that starts at term I, and is the last thing.
  Location location(unsigned I);

  /// Where to compute Size bytes of the first term's new value, before
  /// commit().
  Slice destination(unsigned Size = 8);
  /// Extends a narrow result to its register: with its sign or zeros in a
  /// general one, and with ones in a floating-point one.
  void commit(Slice Value, bool IsSigned = true);
  /// The size that the row gives, or else a word.
  unsigned size() const { return Row.Lane ? Row.Lane : 8; }

  /// Sets the flags that stand for a comparison, and returns them.
  Slice compare(unsigned First, unsigned Second);

private:
  Slice registerAt(unsigned I);

  llvm::SmallVector<llvm::StringRef, 5> Terms;
  Slice Flags;
};

using Table = llvm::ArrayRef<Family<Lifter>>;

Table integerFamilies();
Table memoryFamilies();
Table floatFamilies();
Table controlFamilies();

/// Lifts a `jalr` whose register the `auipc` before it has set to Upper.
void farTransfer(Lifter &L, uint64_t Upper);

} // namespace onsoc::verifier::riscv

#endif // ONSOC_VERIFIER_ISA_RISCV_LIFTER_H
