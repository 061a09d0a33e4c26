//===- Data.cpp - Arm instructions that may set the flags -----------------===//

#include "verifier/isa/arm/Lifter.h"

namespace onsoc::verifier::arm {
namespace {

enum Trait : uint8_t {
  /// Only sets the flags.
  Compares = 1 << 0,
  /// Has one source.
  Moves = 1 << 1,
  Reversed = 1 << 2,
  InvertsSecond = 1 << 3,
  Accumulates = 1 << 4,
};

/// The operands of a data-processing instruction. With two terms, the first is
/// both the destination and a source.
struct Binary {
  unsigned Second;
  bool SetsFlags;
  Slice Dst;
  Operand A, B;

  explicit Binary(Lifter &L)
      : Second(L.Row.has(Compares | Moves) || L.count() == 2 ? 1 : 2),
        SetsFlags(L.SetsFlags || L.Row.has(Compares)) {
    Dst = L.Row.has(Compares) ? L.temporary(4) : L.destination(0);
    A = L.Row.has(Moves) ? constant(0) : L.read(Second - 1);
    B = L.read(Second);
    // With an immediate this is `adr`, which aligns the program counter.
    if (A.Is == Operand::Kind::Address && B.Is == Operand::Kind::Constant)
      A.Value &= ~int64_t{3};
    if (L.Row.has(Reversed))
      std::swap(A, B);
  }
};

void commit(Lifter &L, Slice Dst) {
  if (L.Row.has(Compares) || !L.isPc(0))
    return;
  L.require(!L.SetsFlags); // That would return from an exception.
  if (L.Thumb)
    L.compute(Op::Or, Dst, Dst, constant(1));
  bool Returns = L.Mnemonic == "mov" && L.term(1).Bytes == Lr;
  L.commit(0, Dst, Returns ? Op::Return : Op::Jump);
}

void addOrSubtract(Lifter &L) {
  auto [Second, SetsFlags, Dst, A, B] = Binary(L);
  if (SetsFlags)
    L.flagsOf(L.Row.Does, B.isRegister() ? A : L.inRegister(A, 4), B);
  if (L.Row.has(Compares))
    return;
  if (A.Is == Operand::Kind::Address && B.Is == Operand::Kind::Constant)
    L.copy(Dst, Operand::address(static_cast<uint32_t>(
                    A.Value + (L.Row.Does == Op::Add ? B.Value : -B.Value))));
  else
    L.compute(L.Row.Does, Dst, A, B);
  commit(L, Dst);
}

void withCarry(Lifter &L) {
  auto [Second, SetsFlags, Dst, A, B] = Binary(L);
  L.computeWithCarry(L.Row.Does, Dst, A, B, Carry, SetsFlags ? Nzcv : Slice());
  commit(L, Dst);
}

/// The last bit that is shifted out, or C as it was if Count may be zero.
void carryOfShift(Lifter &L, Operand Value, Operand Count) {
  if (Count.isRegister())
    L.mayChange(Carry, {Value, L.low(Count.Bytes, 1)});
  else if (Count.Value != 0)
    L.mix(Carry, {Value});
}

/// A logical instruction takes C from the shifter that made its term I.
void carryOfOperand(Lifter &L, unsigned I, Operand Value) {
  const Term &Source = L.term(I);
  if (Source.isInteger()) {
    if (Value.Value < 0 || Value.Value > 0xff || I + 1 < L.count())
      L.mayChange(Carry, {});
    return;
  }
  Operand Count = constant(Source.Amount + (Source.Modifier == "rrx"));
  if (!Source.AmountRegister.empty())
    Count = registers().find(Source.AmountRegister).value_or(Slice());
  carryOfShift(L, L.isPc(I) ? Operand() : Source.Bytes, Count);
}

void logical(Lifter &L) {
  auto [Second, SetsFlags, Dst, A, B] = Binary(L);
  if (SetsFlags)
    carryOfOperand(L, Second, B);
  if (L.Row.has(InvertsSecond))
    B = B.Is == Operand::Kind::Constant ? constant(~B.Value) : L.inverted(B, 4);
  L.compute(L.Row.Does, Dst, A, B);
  if (SetsFlags)
    L.signAndZeroOf(Dst);
  commit(L, Dst);
}

void shift(Lifter &L) {
  auto [Second, SetsFlags, Dst, Value, Count] = Binary(L);
  if (SetsFlags)
    carryOfShift(L, Value, Count);
  L.shift(L.Row.Does, Dst, Value, Count);
  if (SetsFlags)
    L.signAndZeroOf(Dst);
  commit(L, Dst);
}

void rotateThroughCarry(Lifter &L) {
  Slice Dst = L.general(0), Value = L.general(1);
  Slice Result = L.mixed(4, {Value, Carry});
  if (L.SetsFlags) {
    L.mix(Carry, {Value});
    L.signAndZeroOf(Result);
  }
  L.copy(Dst, Result);
}

void multiply(Lifter &L) {
  Slice Dst = L.general(0);
  L.compute(Op::Add, Dst, L.Row.has(Accumulates) ? L.general(3) : constant(0),
            L.computed(Op::Mul, 4, L.general(1), L.general(2)));
  if (L.SetsFlags)
    L.signAndZeroOf(Dst);
}

const Family<Lifter> Families[] = {
    {"add addw", addOrSubtract, {0, 0, Op::Add}},
    {"sub subw", addOrSubtract, {0, 0, Op::Sub}},
    {"rsb", addOrSubtract, {0, Reversed, Op::Sub}},
    {"cmp", addOrSubtract, {0, Compares, Op::Sub}},
    {"cmn", addOrSubtract, {0, Compares, Op::Add}},
    {"adc", withCarry, {0, 0, Op::Add}},
    {"sbc", withCarry, {0, 0, Op::Sub}},
    {"rsc", withCarry, {0, Reversed, Op::Sub}},

    {"mov movw", logical, {0, Moves, Op::Or}},
    {"mvn", logical, {0, Moves | InvertsSecond, Op::Or}},
    {"and", logical, {0, 0, Op::And}},
    {"bic", logical, {0, InvertsSecond, Op::And}},
    {"tst", logical, {0, Compares, Op::And}},
    {"orr", logical, {0, 0, Op::Or}},
    {"orn", logical, {0, InvertsSecond, Op::Or}},
    {"eor", logical, {0, 0, Op::Xor}},
    {"teq", logical, {0, Compares, Op::Xor}},

    {"lsl", shift, {0, 0, Op::ShiftLeft}},
    {"lsr", shift, {0, 0, Op::ShiftRight}},
    {"asr", shift, {0, 0, Op::ShiftRightSigned}},
    {"ror", shift, {0, 0, Op::RotateRight}},
    {"rrx", rotateThroughCarry},

    {"mul", multiply},
    {"mla", multiply, {0, Accumulates}},
    {"smull", [](Lifter &L) { multiplyLong(L, /*IsSigned=*/true); }},
    {"umull", [](Lifter &L) { multiplyLong(L, /*IsSigned=*/false); }},
    {"{s,u}mlal", multiplyLongAndAdd},
};

} // namespace

Table dataFamilies() { return Families; }

} // namespace onsoc::verifier::arm
