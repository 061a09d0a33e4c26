//===- Integer.cpp - x86-64 arithmetic and logic --------------------------===//
//
// A flag that the manuals call undefined may keep its value or depend on the
// inputs: processors do both. The exception is AF after a logical instruction,
// which Intel's and AMD's processors all clear.
//
//===----------------------------------------------------------------------===//

#include "verifier/isa/x86/Lifter.h"

namespace onsoc::verifier::x86 {
namespace {

enum Trait : uint8_t {
  /// Only the flags are written.
  DiscardsResult = 1,
  Signed = 2,
};

void flagsOfArithmetic(Lifter &L, Op Does, Operand A, Operand B,
                       unsigned Count = 4) {
  L.flagsOf(Does, A, B, Count);
  if (Does == Op::Sub && sameRegister(A, B))
    L.mix(ParityAndAdjust, {});
  else
    L.mix(ParityAndAdjust, {A, B});
}

/// Computes operand 0 anew. Zeroing it is a single write of a constant.
void update(Lifter &L, Op Does, Slice A, Operand B) {
  if (sameRegister(A, B) && (Does == Op::Sub || Does == Op::Xor))
    return L.write(0, constant(0));
  L.compute(Does, A, A, B);
  L.commit(0, A);
}

void addOrSubtract(Lifter &L) {
  Slice A = L.readRegister(0);
  Operand B = L.read(1);
  flagsOfArithmetic(L, L.Row.Does, A, B);
  if (!L.Row.has(DiscardsResult))
    update(L, L.Row.Does, A, B);
}

void step(Lifter &L) {
  Slice A = L.readRegister(0);
  flagsOfArithmetic(L, L.Row.Does, A, constant(1), /*Count=*/3);
  update(L, L.Row.Does, A, constant(1));
}

void negate(Lifter &L) {
  Slice A = L.readRegister(0);
  flagsOfArithmetic(L, Op::Sub, constant(0), A);
  L.compute(Op::Sub, A, constant(0), A);
  L.commit(0, A);
}

/// Adds or subtracts with the flag Carry, and sets the flags Written.
void carryThrough(Lifter &L, Slice Carry, Slice Written) {
  Slice A = L.readRegister(0);
  Operand B = L.read(1);
  Slice CarryIn = L.temporary(A.Size);
  L.resize(CarryIn, Carry);
  if (L.Row.Does == Op::Sub && sameRegister(A, B))
    L.mix(Written, {CarryIn});
  else
    L.mix(Written, {A, B, CarryIn});
  L.compute(L.Row.Does, A, A, B);
  update(L, L.Row.Does, A, CarryIn);
}

void withCarry(Lifter &L) { carryThrough(L, CF, StatusFlags); }
void adcx(Lifter &L) { carryThrough(L, CF, CF); }
void adox(Lifter &L) { carryThrough(L, OF, OF); }

void logical(Lifter &L) {
  Slice A = L.readRegister(0);
  Operand B = L.read(1);
  if (!L.Row.has(DiscardsResult))
    update(L, L.Row.Does, A, B);
  else if (!sameRegister(A, B))
    A = L.computed(L.Row.Does, A.Size, A, B);
  L.signAndZeroOf(A);
  L.zero(span(OF, CF));
  L.mix(ParityAndAdjust, {L.low(A, 1)});
}

void invert(Lifter &L) { update(L, Op::Xor, L.readRegister(0), constant(-1)); }

void flagsOfProduct(Lifter &L, Operand A, Operand B) {
  L.mayChange(StatusFlags, {A, B});
  L.mix(span(OF, CF), {A, B});
}

/// The registers that hold the halves of a product or a dividend.
std::pair<Slice, Slice> lowAndHigh(unsigned Size) {
  return {Rax.part(0, Size), Size == 1 ? Rax.part(1, 1) : Rdx.part(0, Size)};
}

void multiplyWide(Lifter &L) {
  Slice Factor = L.readRegister(0);
  auto [Low, High] = lowAndHigh(Factor.Size);
  flagsOfProduct(L, Low, Factor);
  Slice Upper = L.highProduct(Low, Factor, L.Row.has(Signed));
  L.compute(Op::Mul, Low, Low, Factor);
  L.writeRegister(Low, Low);
  L.writeRegister(High, Upper);
}

void imul(Lifter &L) {
  if (L.count() == 1)
    return multiplyWide(L);
  Operand A = L.read(L.count() - 2), B = L.read(L.count() - 1);
  flagsOfProduct(L, A, B);
  Slice Dst = L.destination(0);
  L.compute(Op::Mul, Dst, A, B);
  L.commit(0, Dst);
}

void mulx(Lifter &L) {
  Slice A = L.readRegister(2), B = L.low(Rdx, A.Size);
  Slice Upper = L.highProduct(A, B, /*Signed=*/false);
  Slice Low = L.destination(1);
  L.compute(Op::Mul, Low, A, B);
  L.commit(1, Low);
  L.write(0, Upper);
}

void divide(Lifter &L) {
  Slice Divisor = L.readRegister(0);
  auto [Low, High] = lowAndHigh(Divisor.Size);
  Slice Inputs = L.mixed(1, {Low, High, Divisor});
  L.mayChange(StatusFlags, {Inputs});
  for (Slice Half : {Low, High}) {
    L.mix(Half, {Inputs});
    L.writeRegister(Half, Half);
  }
}

void extendAccumulator(Lifter &L) {
  Slice Dst = Rax.part(0, L.Row.Lane);
  L.resize(Dst, Rax.part(0, Dst.Size / 2), /*Signed=*/true);
  L.writeRegister(Dst, Dst);
}

void spreadSign(Lifter &L) {
  auto [Low, High] = lowAndHigh(L.Row.Lane);
  L.compute(Op::ShiftRightSigned, High, Low, constant(8 * Low.Size - 1));
  L.writeRegister(High, High);
}

void crc32(Lifter &L) {
  Slice Sum = L.low(L.readRegister(0), 4);
  L.mix(Sum, {Sum, L.read(1)});
  L.writeRegister(Sum, Sum);
}

void exchangeAndAdd(Lifter &L) {
  if (L.Encoded.Locked)
    L.markAtomic();
  Slice Old = L.readRegister(0), Added = L.readRegister(1);
  flagsOfArithmetic(L, Op::Add, Old, Added);
  Slice Sum = L.computed(Op::Add, Old.Size, Old, Added);
  // The store goes first, since its address may use the other operand.
  if (L.argument(0).isMemory())
    L.write(0, Sum);
  L.write(1, Old);
  if (!L.argument(0).isMemory())
    L.write(0, Sum);
}

void compareAndExchange(Lifter &L) {
  Slice Old = L.readRegister(0), Expected = L.low(Rax, Old.Size);
  flagsOfArithmetic(L, Op::Sub, Expected, Old);
  Slice Equal = L.test(Condition::Equal);
  Slice NewRax = L.apartFrom(Rax, Rax);
  L.resize(L.low(NewRax, Old.Size == 4 ? 8 : Old.Size), Old);
  L.select(NewRax, Equal, Rax, NewRax);

  Slice New = L.temporary(Old.Size);
  L.select(New, Equal, L.read(1), Old);
  if (L.argument(0).isMemory()) {
    L.write(0, New);
    L.copy(Rax, NewRax);
    return;
  }
  L.copy(Rax, NewRax);
  L.copy(Old, New);
  if (Old.Size == 4) // Whether a failure clears the upper half varies.
    L.mayChange(Old.part(4, 4), {Equal});
}

void compareAndExchangePair(Lifter &L) {
  Slice Old = L.loaded(L.Row.Lane, L.location(0));
  L.mix(ZF, {Old, Rax, Rdx});
  L.store(L.location(0), L.mixed(Old.Size, {Old, Rbx, Rcx, ZF}));
  L.mix(Rax, {Rax, Old, ZF});
  L.mix(Rdx, {Rdx, Old, ZF});
}

void setCarry(Lifter &L) { L.copy(CF, constant(L.Mnemonic == "stc")); }
void complementCarry(Lifter &L) { L.compute(Op::Xor, CF, CF, constant(1)); }

void lahf(Lifter &L) { L.mix(Rax.part(1, 1), {span(SF, ZF), span(CF, AF)}); }

void sahf(Lifter &L) {
  L.mix(span(SF, ZF), {Rax.part(1, 1)});
  L.mix(span(CF, AF), {Rax.part(1, 1)});
}

const Family<Lifter> Families[] = {
    {"add", addOrSubtract, {0, 0, Op::Add}},
    {"sub", addOrSubtract, {0, 0, Op::Sub}},
    {"cmp", addOrSubtract, {0, DiscardsResult, Op::Sub}},
    {"inc", step, {0, 0, Op::Add}},
    {"dec", step, {0, 0, Op::Sub}},
    {"neg", negate},
    {"adc", withCarry, {0, 0, Op::Add}},
    {"sbb", withCarry, {0, 0, Op::Sub}},
    {"adcx", adcx, {0, 0, Op::Add}},
    {"adox", adox, {0, 0, Op::Add}},

    {"and", logical, {0, 0, Op::And}},
    {"or", logical, {0, 0, Op::Or}},
    {"xor", logical, {0, 0, Op::Xor}},
    {"test", logical, {0, DiscardsResult, Op::And}},
    {"not", invert},

    {"mul", multiplyWide},
    {"imul", imul, {0, Signed}},
    {"mulx", mulx},
    {"div idiv", divide},
    {"crc32", crc32},

    {"cbw", extendAccumulator, {2}},
    {"cwde", extendAccumulator, {4}},
    {"cdqe", extendAccumulator, {8}},
    {"cwd", spreadSign, {2}},
    {"cdq", spreadSign, {4}},
    {"cqo", spreadSign, {8}},

    {"xadd", exchangeAndAdd},
    {"cmpxchg", compareAndExchange},
    {"cmpxchg8b", compareAndExchangePair, {8}},
    {"cmpxchg16b", compareAndExchangePair, {16}},

    {"clc stc", setCarry},
    {"cmc", complementCarry},
    {"lahf", lahf},
    {"sahf", sahf},
};

} // namespace

Table integerFamilies() { return Families; }

} // namespace onsoc::verifier::x86
