//===- Lifter.cpp - One A32 or Thumb instruction being lifted -------------===//

#include "verifier/isa/arm/Lifter.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/bit.h"

using namespace llvm;

namespace onsoc::verifier::arm {

void Lifter::resolveTerms() {
  for (Term &Given : Terms)
    if (Given.isName())
      Given.Bytes = registers().find(Given.Name).value_or(Slice());
}

Slice Lifter::general(unsigned I) {
  Slice Bytes = term(I).Bytes;
  return require(Bytes.overlaps(General.all())) ? Bytes : General[0];
}

void Lifter::shift(Op Does, Slice Dst, Operand Value, Operand Count) {
  if (Count.isRegister()) {
    Count = low(Count.Bytes, 1);
    if (Does == Op::RotateRight)
      Count = computed(Op::And, 1, Count, constant(31));
  }
  compute(Does, Dst, Value, Count);
}

Operand Lifter::read(unsigned I) {
  const Term &Source = term(I);
  if (Source.isInteger()) {
    // A32 may spell out an immediate's rotation, as `#4, #20`.
    int Rotation = I + 1 < count() ? immediate(I + 1) : 0;
    return constant(
        static_cast<int32_t>(rotr<uint32_t>(Source.Value, Rotation)));
  }
  Operand Value = isPc(I) ? Operand::address(pc()) : general(I);
  if (Source.Modifier.empty())
    return Value;
  if (Source.Modifier == "rrx")
    return mixed(4, {Value, Carry});

  std::optional<Op> Does = parseShift(Source.Modifier);
  Operand Count = constant(Source.Amount);
  if (!Source.AmountRegister.empty())
    Count = registers().find(Source.AmountRegister).value_or(Slice());
  Slice Shifted = temporary(4);
  if (require(Does.has_value()))
    shift(*Does, Shifted, Value, Count);
  return Shifted;
}

Slice Lifter::destination(unsigned I) {
  return isPc(I) ? temporary(4) : general(I);
}

void Lifter::commit(unsigned I, Slice Value, Op Transfer) {
  if (isPc(I))
    perform(Transfer, Value);
}

unsigned Lifter::typeSize() const {
  unsigned Bits = 0;
  Types.drop_while(isAlpha).consumeInteger(10, Bits);
  return Bits / 8;
}

Slice Lifter::vector(unsigned I) {
  const Term &Register = term(I);
  require(Register.Bytes.overlaps(Vectors.all()));
  return Register.Index ? lane(Register.Bytes, typeSize(), *Register.Index)
                        : Register.Bytes;
}

} // namespace onsoc::verifier::arm
