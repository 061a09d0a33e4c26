//===- Integer.cpp - AArch64 arithmetic and logic -------------------------===//

#include "verifier/isa/aarch64/Lifter.h"

namespace onsoc::verifier::aarch64 {
namespace {

enum Trait : uint8_t {
  SetsFlags = 1 << 0,
  /// Has no destination: `cmp` is `subs` to the zero register.
  DiscardsResult = 1 << 1,
  /// Has no first source: `neg` is `sub` from the zero register.
  FromZero = 1 << 2,
  InvertsSecond = 1 << 3,
  Signed = 1 << 4,
};

/// The operands of a two-input operation, whichever of them its alias omits.
struct Binary {
  Slice Dst;
  Operand A, B;

  explicit Binary(Lifter &L) {
    unsigned Size = L.size(0), Last = L.count() - 1;
    L.require(L.count() == (L.Row.has(DiscardsResult | FromZero) ? 2 : 3));
    Dst = L.Row.has(DiscardsResult) ? L.temporary(Size) : L.destination(0);
    A = L.Row.has(FromZero) ? constant(0) : L.read(Last - 1, Size);
    B = L.read(Last, Size);
  }
};

void addOrSubtract(Lifter &L) {
  auto [Dst, A, B] = Binary(L);
  if (L.Row.has(SetsFlags))
    L.flagsOf(L.Row.Does, B.isRegister() ? A : L.inRegister(A, Dst.Size), B);
  if (L.Row.has(DiscardsResult))
    return;
  L.compute(L.Row.Does, Dst, A, B);
  L.commit(Dst);
}

void withCarry(Lifter &L) {
  auto [Dst, A, B] = Binary(L);
  L.computeWithCarry(L.Row.Does, Dst, A, B, Carry,
                     L.Row.has(SetsFlags) ? Nzcv : Slice());
  L.commit(Dst);
}

void logical(Lifter &L) {
  auto [Dst, A, B] = Binary(L);
  if (L.Row.has(InvertsSecond))
    B = L.inverted(B, Dst.Size);
  L.compute(L.Row.Does, Dst, A, B);
  L.commit(Dst);
  if (L.Row.has(SetsFlags)) {
    L.signAndZeroOf(Dst);
    L.zero(Nzcv.part(2, 2));
  }
}

void shift(Lifter &L) {
  auto [Dst, Value, Count] = Binary(L);
  if (Count.isRegister())
    Count = L.computed(Op::And, 1, L.low(Count.Bytes, 1),
                       constant(8 * Dst.Size - 1));
  L.compute(L.Row.Does, Dst, Value, Count);
  L.commit(Dst);
}

void move(Lifter &L) { L.write(0, L.read(1, L.size(0))); }
void moveInverted(Lifter &L) { L.write(0, constant(~L.read(1, 8).Value)); }
void loadAddress(Lifter &L) { L.write(0, L.target(1)); }

void moveKeeping(Lifter &L) {
  Slice Dst = L.destination(0);
  L.copy(L.lane(Dst, 2, L.term(1).Amount / 16), constant(L.immediate(1)));
  L.commit(Dst);
}

void extend(Lifter &L) {
  Slice Dst = L.destination(0);
  L.resize(Dst, L.low(L.readRegister(1), L.Row.Lane), L.Row.has(Signed));
  L.commit(Dst);
}

void extractField(Lifter &L) {
  Slice Dst = L.destination(0);
  L.extractBits(Dst, L.read(1, Dst.Size), L.immediate(2), L.immediate(3),
                L.Row.has(Signed));
  L.commit(Dst);
}

void insertFieldInZeros(Lifter &L) {
  Slice Dst = L.destination(0);
  L.extractBits(Dst, L.read(1, Dst.Size), 0, L.immediate(3), L.Row.has(Signed));
  L.compute(Op::ShiftLeft, Dst, Dst, constant(L.immediate(2)));
  L.commit(Dst);
}

void insertField(Lifter &L) {
  Slice Dst = L.destination(0);
  Operand Source = L.Row.has(FromZero) ? constant(0) : L.read(1, Dst.Size);
  L.insertBits(Dst, Source, L.immediate(L.count() - 2),
               L.immediate(L.count() - 1));
  L.commit(Dst);
}

void insertFieldLow(Lifter &L) {
  Slice Dst = L.destination(0);
  Slice Field = L.computed(Op::ShiftRight, Dst.Size, L.read(1, Dst.Size),
                           constant(L.immediate(2)));
  L.insertBits(Dst, Field, 0, L.immediate(3));
  L.commit(Dst);
}

void extractFromPair(Lifter &L) {
  Slice Dst = L.destination(0);
  int64_t Lowest = L.immediate(3);
  Slice Upper = L.computed(Op::ShiftLeft, Dst.Size, L.read(1, Dst.Size),
                           constant(8 * Dst.Size - Lowest));
  L.compute(Op::ShiftRight, Dst, L.read(2, Dst.Size), constant(Lowest));
  L.compute(Op::Or, Dst, Dst, Upper);
  L.commit(Dst);
}

void reverseBytes(Lifter &L) {
  Slice Dst = L.destination(0);
  L.reverse(Dst, L.readRegister(1), 1, L.Row.Lane ? L.Row.Lane : Dst.Size);
  L.commit(Dst);
}

/// The product, of factors that may be narrower, is added to or subtracted from
/// a fourth operand or zero.
void multiply(Lifter &L) {
  Slice Dst = L.destination(0);
  auto Factor = [&](unsigned I) {
    return L.resized(L.readRegister(I), Dst.Size, L.Row.has(Signed));
  };
  Slice A = Factor(1), B = Factor(2);
  L.compute(L.Row.Does, Dst, L.count() > 3 ? L.read(3, Dst.Size) : constant(0),
            L.computed(Op::Mul, Dst.Size, A, B));
  L.commit(Dst);
}

void multiplyHigh(Lifter &L) {
  Slice Dst = L.destination(0);
  L.copy(Dst, L.highProduct(L.readRegister(1), L.readRegister(2),
                            L.Row.has(Signed)));
  L.commit(Dst);
}

/// The destination is some function of the other registers.
void opaque(Lifter &L) {
  Slice Dst = L.destination(0), A = L.readRegister(1);
  L.mix(Dst, {A, L.count() > 2 && L.term(2).isName() ? L.readRegister(2)
                                                     : Operand()});
  L.commit(Dst);
}

/// What `csinc`, `csinv` and `csneg` make of the operand that they alter.
Operand altered(Lifter &L, Operand Value, unsigned Size) {
  switch (L.Row.Does) {
  case Op::Add:
    return L.computed(Op::Add, Size, Value, constant(1));
  case Op::Xor:
    return L.inverted(Value, Size);
  case Op::Sub:
    return L.computed(Op::Sub, Size, constant(0), Value);
  default:
    return Value;
  }
}

void select(Lifter &L) {
  Slice Dst = L.destination(0);
  Operand Otherwise = altered(L, L.read(2, Dst.Size), Dst.Size);
  Operand Then = L.read(1, Dst.Size);
  L.select(Dst, L.test(L.condition(3)), Then, Otherwise);
  L.commit(Dst);
}

void alterIf(Lifter &L) {
  Slice Dst = L.destination(0);
  Operand Value = L.read(1, Dst.Size), Then = altered(L, Value, Dst.Size);
  L.select(Dst, L.test(L.condition(2)), Then, Value);
  L.commit(Dst);
}

void setIf(Lifter &L) {
  Slice Dst = L.destination(0);
  L.resize(Dst, L.test(L.condition(1)));
  if (L.Row.Does == Op::Sub)
    L.compute(Op::Sub, Dst, constant(0), Dst);
  L.commit(Dst);
}

void compareIf(Lifter &L) {
  Slice Holds = L.test(L.condition(3)), A = L.readRegister(0);
  L.flagsOf(L.Row.Does, A, L.read(1, A.Size));
  int64_t Bits = L.immediate(2);
  int64_t N = Bits >> 3 & 1, Z = Bits >> 2 & 1, C = Bits >> 1 & 1, V = Bits & 1;
  L.select(Nzcv, Holds, Nzcv, constant(N | Z << 8 | V << 16 | C << 24));
}

constexpr unsigned Compares = SetsFlags | DiscardsResult;

const Family<Lifter> Families[] = {
    {"add", addOrSubtract, {0, 0, Op::Add}},
    {"adds", addOrSubtract, {0, SetsFlags, Op::Add}},
    {"cmn", addOrSubtract, {0, Compares, Op::Add}},
    {"sub", addOrSubtract, {0, 0, Op::Sub}},
    {"subs", addOrSubtract, {0, SetsFlags, Op::Sub}},
    {"cmp", addOrSubtract, {0, Compares, Op::Sub}},
    {"neg", addOrSubtract, {0, FromZero, Op::Sub}},
    {"negs", addOrSubtract, {0, FromZero | SetsFlags, Op::Sub}},
    {"adc", withCarry, {0, 0, Op::Add}},
    {"adcs", withCarry, {0, SetsFlags, Op::Add}},
    {"sbc", withCarry, {0, 0, Op::Sub}},
    {"sbcs", withCarry, {0, SetsFlags, Op::Sub}},
    {"ngc", withCarry, {0, FromZero, Op::Sub}},
    {"ngcs", withCarry, {0, FromZero | SetsFlags, Op::Sub}},

    {"and", logical, {0, 0, Op::And}},
    {"ands", logical, {0, SetsFlags, Op::And}},
    {"tst", logical, {0, Compares, Op::And}},
    {"bic", logical, {0, InvertsSecond, Op::And}},
    {"bics", logical, {0, InvertsSecond | SetsFlags, Op::And}},
    {"orr", logical, {0, 0, Op::Or}},
    {"orn", logical, {0, InvertsSecond, Op::Or}},
    {"mvn", logical, {0, InvertsSecond | FromZero, Op::Or}},
    {"eor", logical, {0, 0, Op::Xor}},
    {"eon", logical, {0, InvertsSecond, Op::Xor}},

    {"lsl", shift, {0, 0, Op::ShiftLeft}},
    {"lsr", shift, {0, 0, Op::ShiftRight}},
    {"asr", shift, {0, 0, Op::ShiftRightSigned}},
    {"ror", shift, {0, 0, Op::RotateRight}},
    {"extr", extractFromPair},

    {"mov movz", move},
    {"movn", moveInverted},
    {"movk", moveKeeping},
    {"adr adrp", loadAddress},

    {"uxtb", extend, {1}},
    {"uxth", extend, {2}},
    {"sxtb", extend, {1, Signed}},
    {"sxth", extend, {2, Signed}},
    {"sxtw", extend, {4, Signed}},
    {"ubfx", extractField},
    {"sbfx", extractField, {0, Signed}},
    {"ubfiz", insertFieldInZeros},
    {"sbfiz", insertFieldInZeros, {0, Signed}},
    {"bfi", insertField},
    {"bfc", insertField, {0, FromZero}},
    {"bfxil", insertFieldLow},
    {"rev", reverseBytes},
    {"rev16", reverseBytes, {2}},
    {"rev32", reverseBytes, {4}},

    {"mul madd umull umaddl", multiply, {0, 0, Op::Add}},
    {"mneg msub umnegl umsubl", multiply, {0, 0, Op::Sub}},
    {"smull smaddl", multiply, {0, Signed, Op::Add}},
    {"smnegl smsubl", multiply, {0, Signed, Op::Sub}},
    {"umulh", multiplyHigh},
    {"smulh", multiplyHigh, {0, Signed}},
    {"{s,u}div clz cls rbit crc32{,c}{b,h,w,x}", opaque},
    {"abs cnt ctz {s,u}{min,max}", opaque},

    {"csel", select},
    {"csinc", select, {0, 0, Op::Add}},
    {"csinv", select, {0, 0, Op::Xor}},
    {"csneg", select, {0, 0, Op::Sub}},
    {"cinc", alterIf, {0, 0, Op::Add}},
    {"cinv", alterIf, {0, 0, Op::Xor}},
    {"cneg", alterIf, {0, 0, Op::Sub}},
    {"cset", setIf},
    {"csetm", setIf, {0, 0, Op::Sub}},
    {"ccmp", compareIf, {0, 0, Op::Sub}},
    {"ccmn", compareIf, {0, 0, Op::Add}},
};

} // namespace

Table integerFamilies() { return Families; }

} // namespace onsoc::verifier::aarch64
