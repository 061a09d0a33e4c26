//===- Lifter.cpp - One AArch64 instruction being lifted ------------------===//

#include "verifier/isa/aarch64/Lifter.h"

using namespace llvm;

namespace onsoc::verifier::aarch64 {

static bool isZeroRegister(const Term &Given) {
  return Given.Name == "xzr" || Given.Name == "wzr";
}

unsigned Lifter::width(const Term &Register) {
  return isZeroRegister(Register) ? Register.Lane : Register.Bytes.Size;
}

void Lifter::arrange(Term &Register) {
  StringRef Arrangement = Register.Arrangement;
  unsigned Count = 1;
  Arrangement.consumeInteger(10, Count);
  size_t Log2Lane = StringRef("bhsdq").find(Arrangement);
  if (!require(Arrangement.size() == 1 && Log2Lane != StringRef::npos))
    return;
  Register.Lane = 1U << Log2Lane;
  Register.Bytes =
      lane(Register.Bytes, Count * Register.Lane, Register.Index.value_or(0));
}

void Lifter::resolveTerms() {
  for (Term &Given : Terms) {
    if (!Given.isName())
      continue;
    if (isZeroRegister(Given)) {
      Given.Lane = Given.Name == "xzr" ? 8 : 4;
      continue;
    }
    Given.Bytes = registers().find(Given.Name).value_or(Slice());
    Given.Lane = Given.Bytes.Size;
    if (!Given.Arrangement.empty())
      arrange(Given);
    else
      require(!Given.Index);
  }
}

Slice Lifter::readRegister(unsigned I) {
  const Term &Source = term(I);
  if (isZeroRegister(Source))
    return inRegister(constant(0), Source.Lane);
  require(!Source.Bytes.empty());
  return Source.Bytes;
}

Operand Lifter::read(unsigned I, unsigned Size) {
  const Term &Source = term(I);
  StringRef Modifier = Source.Modifier;
  if (Source.isInteger()) {
    uint64_t Value = Source.Value;
    require(Modifier.empty() || Modifier == "lsl" || Modifier == "msl");
    if (Modifier == "msl") // Shifts ones in.
      return constant(~(~Value << Source.Amount % 64));
    return constant(Value << Source.Amount % 64);
  }
  if (isZeroRegister(Source))
    return constant(0);

  Slice Value = readRegister(I);
  Op Shift = parseShift(Modifier).value_or(Op::ShiftLeft);
  bool Signed = Modifier.consume_front("sxt");
  if (Signed || Modifier.consume_front("uxt")) {
    size_t Log2Size = StringRef("bhwx").find(Modifier);
    if (require(Log2Size != StringRef::npos))
      Value = resized(low(Value, std::min(1U << Log2Size, Size)), Size, Signed);
  }
  require(Value.Size == Size);
  if (Source.Amount == 0)
    return Value;
  return computed(Shift, Size, Value, constant(Source.Amount));
}

Slice Lifter::destination(unsigned I) {
  return isZeroRegister(term(I)) ? temporary(size(I)) : readRegister(I);
}

void Lifter::commit(Slice Written) {
  if (Written.overlaps(General.all()))
    resize({Written.Offset, General.Size}, Written);
  else if (Written.overlaps(Vectors.all()))
    zeroAbove({Written.Offset, Vectors.Size}, Written.Size);
}

void Lifter::write(unsigned I, Operand Value) {
  Slice Dst = destination(I);
  if (Dst.Size == 4 && Dst.overlaps(General.all())) {
    Slice Whole = {Dst.Offset, General.Size};
    if (!Value.isRegister())
      copy(Whole, constant(static_cast<uint32_t>(Value.Value)));
    else if (require(Value.Bytes.Size == 4))
      resize(Whole, Value.Bytes);
    return;
  }
  copy(Dst, Value);
  if (!term(I).Index)
    commit(Dst);
}

Condition Lifter::condition(unsigned I) {
  std::optional<Condition> Parsed = parseCondition(term(I).Name);
  require(Parsed.has_value());
  return Parsed.value_or(Condition::Always);
}

} // namespace onsoc::verifier::aarch64
