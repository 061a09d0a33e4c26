//===- Lifter.h - One AArch64 instruction being lifted ----------*- C++ -*-===//

#ifndef ONSOC_VERIFIER_ISA_AARCH64_LIFTER_H
#define ONSOC_VERIFIER_ISA_AARCH64_LIFTER_H

#include "verifier/isa/aarch64/Registers.h"
#include "verifier/isa/armcommon/LifterBase.h"

namespace onsoc::verifier::aarch64 {

class Lifter : public ArmLifterBase {
public:
  using ArmLifterBase::ArmLifterBase;

  /// Finds the bytes that each term names: with an arrangement just those, and
  /// with an index just that element.
  void resolveTerms();

  bool isVector(unsigned I) { return term(I).Bytes.overlaps(Vectors.all()); }
  unsigned size(unsigned I) { return term(I).Lane ? width(term(I)) : 0; }

  /// The value of a term, shifted or extended as it says, at Size bytes.
  Operand read(unsigned I, unsigned Size);
  /// A register as it stands; the zero register is a temporary.
  Slice readRegister(unsigned I);
  /// Where to compute a new value for a register, before commit().
  Slice destination(unsigned I);
  /// Clears the rest of a register, unless just one element was written.
  void commit(Slice Written);
  void write(unsigned I, Operand Value);

  Condition condition(unsigned I);
  Operand target(unsigned I) { return Operand::address(immediate(I)); }

private:
  static unsigned width(const Term &Register);
  void arrange(Term &Register);
};

using Table = llvm::ArrayRef<Family<Lifter>>;

Table integerFamilies();
Table memoryFamilies();
Table controlFamilies();
/// For instructions with a vector or floating-point register among their terms.
Table vectorFamilies();

} // namespace onsoc::verifier::aarch64

#endif // ONSOC_VERIFIER_ISA_AARCH64_LIFTER_H
