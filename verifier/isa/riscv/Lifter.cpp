//===- Lifter.cpp - One RISC-V instruction being lifted -------------------===//

#include "verifier/isa/riscv/Lifter.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace onsoc::verifier::riscv {

Lifter::Lifter(const Abi &Target, Instruction &Result, StringRef Operands)
    : EffectBuilder(Target, Result), Flags(temporary(Target.Flags.Size)) {
  assert(Flags == Target.Flags && "the flags are the first temporary");
  SplitString(Operands, Terms, ", ()");
}

StringRef Lifter::term(unsigned I) {
  return require(I < count()) ? Terms[I] : "";
}

int64_t Lifter::immediate(unsigned I) {
  StringRef Digits = term(I);
  const bool IsNegative = Digits.consume_front("-");
  uint64_t Magnitude = 0;
  require(!Digits.getAsInteger(0, Magnitude));
  return IsNegative ? -Magnitude : Magnitude;
}

Slice Lifter::registerAt(unsigned I) {
  const Slice Bytes = registers().find(term(I)).value_or(Slice());
  return require(Bytes.Size == 8) ? Bytes : A0;
}

Operand Lifter::read(unsigned I, unsigned Size) {
  if (isZero(I))
    return constant(0);
  if (!term(I).empty() && !isAlpha(term(I).front()))
    return constant(immediate(I));
  return low(registerAt(I), Size);
}

Location Lifter::location(unsigned I) {
  const bool HasOffset = count() == I + 2;
  require(HasOffset || count() == I + 1);
  return {readRegister(I + HasOffset), HasOffset ? immediate(I) : 0};
}

Slice Lifter::destination(unsigned Size) {
  return Size < 8 || isZero(0) ? temporary(Size) : registerAt(0);
}

void Lifter::commit(Slice Value, bool IsSigned) {
  if (isZero(0))
    return;
  const Slice Whole = registerAt(0);
  if (Value.Size == 4 && Whole.overlaps(Floats.all())) {
    copy(Whole.part(0, 4), Value);
    copy(Whole.part(4, 4), constant(-1));
  } else {
    resize(Whole, Value, IsSigned);
  }
}

Slice Lifter::compare(unsigned First, unsigned Second) {
  flagsOf(Op::Sub, readRegister(First), read(Second));
  return Flags;
}

} // namespace onsoc::verifier::riscv
