//===- Bits.cpp - x86-64 shifts and bit manipulation ----------------------===//

#include "verifier/isa/x86/Lifter.h"

namespace onsoc::verifier::x86 {
namespace {

enum Trait : uint8_t {
  Leftwards = 1,
  /// Writes operand 0 but does not read it, and leaves the flags alone.
  Flagless = 2,
};

/// Operand I as the count of a shift of Size bytes, masked as processors do.
Operand shiftCount(Lifter &L, unsigned I, unsigned Size) {
  int64_t Mask = Size == 8 ? 63 : 31;
  if (I == L.count())
    return constant(1);
  if (L.argument(I).isImmediate())
    return constant(L.immediate(I) & Mask);
  return L.computed(Op::And, 1, L.low(L.readRegister(I), 1), constant(Mask));
}

/// A count of zero leaves the flags alone, and most counts leave some of them
/// undefined.
void flagsOfShift(Lifter &L, Slice Value, Operand Incoming, Operand Count) {
  if (!Count.isRegister() && Count.Value == 0)
    return;
  L.mayChange(StatusFlags, {Value, Incoming, Count});
  if (!Count.isRegister() && Count.Value < 8 * int64_t{Value.Size})
    L.mix(span(CF, PF), {Value, Incoming});
}

void shift(Lifter &L) {
  Slice Value = L.readRegister(0);
  Operand Count = shiftCount(L, 1, Value.Size);
  flagsOfShift(L, Value, {}, Count);
  L.compute(L.Row.Does, Value, Value, Count);
  if (!Count.isRegister() && Count.Value != 0)
    L.signAndZeroOf(Value);
  L.commit(0, Value);
}

void rotate(Lifter &L) {
  Slice Value = L.readRegister(0);
  int64_t Bits = 8 * int64_t{Value.Size};
  Operand Count = shiftCount(L, 1, Value.Size);
  if (Count.isRegister()) {
    L.mayChange(span(OF, CF), {Value, Count});
    L.mix(Value, {Value, Count});
  } else if (Count.Value != 0) {
    L.mayChange(OF, {Value});
    L.mix(CF, {Value});
    int64_t Right = L.Row.has(Leftwards) ? -Count.Value : Count.Value;
    L.compute(Op::RotateRight, Value, Value, constant(Right & (Bits - 1)));
  }
  L.commit(0, Value);
}

void rotateThroughCarry(Lifter &L) {
  Slice Value = L.readRegister(0);
  Slice Inputs = L.mixed(1, {Value, CF, shiftCount(L, 1, Value.Size)});
  L.mayChange(span(OF, CF), {Inputs});
  L.mix(Value, {Inputs});
  L.commit(0, Value);
}

void shiftDouble(Lifter &L) {
  Slice Value = L.readRegister(0), Incoming = L.readRegister(1);
  int64_t Bits = 8 * int64_t{Value.Size};
  Operand Count = shiftCount(L, 2, Value.Size);
  flagsOfShift(L, Value, Incoming, Count);
  if (Count.isRegister() || Count.Value >= Bits) {
    L.mix(Value, {Value, Incoming, Count});
  } else if (Count.Value != 0) {
    Op Opposite = L.Row.Does == Op::ShiftLeft ? Op::ShiftRight : Op::ShiftLeft;
    Slice Entering = L.computed(Opposite, Value.Size, Incoming,
                                constant(Bits - Count.Value));
    L.compute(L.Row.Does, Value, Value, Count);
    L.compute(Op::Or, Value, Value, Entering);
    L.signAndZeroOf(Value);
  }
  L.commit(0, Value);
}

void shiftWithoutFlags(Lifter &L) {
  Slice Dst = L.destination(0), Value = L.readRegister(1);
  L.compute(L.Row.Does, Dst, Value, shiftCount(L, 2, Dst.Size));
  L.commit(0, Dst);
}

void testBit(Lifter &L) {
  unsigned Size = L.size(0);
  bool InMemory = L.argument(0).isMemory();
  Operand Bit = L.read(1);
  Location At = InMemory ? L.location(0) : Location();
  if (InMemory && Bit.isRegister()) {
    // A bit number in a register reaches beyond the operand.
    Slice Offset = L.computed(Op::ShiftRightSigned, 8,
                              L.resized(Bit.Bytes, 8, true), constant(3));
    L.compute(Op::And, Offset, Offset, constant(-int64_t{Size}));
    At.Base = L.computed(Op::Add, 8, At.Base, Offset);
    L.require(!L.Encoded.ShortAddresses);
  }
  Slice Value = InMemory ? L.loaded(Size, At) : L.readRegister(0);

  Slice Mask = L.computed(Op::And, Size, Bit, constant(8 * Size - 1));
  L.compute(Op::ShiftLeft, Mask, constant(1), Mask);
  Slice Tested = L.computed(Op::And, Size, Value, Mask);
  for (Slice Undefined : {SF, OF, ParityAndAdjust})
    L.mayChange(Undefined, {Value, Bit});
  L.mix(CF, {Tested});
  if (L.Row.Does == Op::Mix)
    return;

  if (L.Row.Does == Op::And)
    L.compute(Op::Xor, Mask, Mask, constant(-1));
  L.compute(L.Row.Does, Value, Value, Mask);
  if (InMemory)
    L.store(At, Value);
  else
    L.commit(0, Value);
}

/// With a source of zero, the whole destination keeps its value.
void scanBits(Lifter &L) {
  Slice Dst = L.destination(0), Source = L.readRegister(1);
  L.mayChange(StatusFlags, {Source});
  L.mix(ZF, {Source});
  L.mayChange(Dst.Size == 4 ? Dst.part(0, 8) : Dst, {Source});
}

void countBits(Lifter &L) {
  Slice Dst = L.destination(0), Source = L.readRegister(1);
  L.mayChange(StatusFlags, {Source});
  L.mix(ZF, {Source});
  L.mix(CF, {Source});
  L.resize(Dst, L.mixed(1, {Source}));
  L.commit(0, Dst);
}

void andNot(Lifter &L) {
  Slice Dst = L.destination(0), A = L.readRegister(1), B = L.readRegister(2);
  L.mayChange(ParityAndAdjust, {A, B});
  L.compute(Op::And, Dst, L.computed(Op::Xor, A.Size, A, constant(-1)), B);
  L.signAndZeroOf(Dst);
  L.zero(span(OF, CF));
  L.commit(0, Dst);
}

/// Operand 0 is some function of the others.
void manipulate(Lifter &L) {
  Slice Dst = L.destination(0);
  Operand A = L.read(1), B = L.count() > 2 ? L.read(2) : Operand();
  if (!L.Row.has(Flagless)) {
    L.mayChange(StatusFlags, {A, B});
    L.mix(span(ZF, CF), {A, B});
    if (L.Mnemonic != "bextr")
      L.mix(SF, {A, B});
  }
  L.mix(Dst, {A, B});
  L.commit(0, Dst);
}

const Family<Lifter> Families[] = {
    {"shl sal", shift, {0, 0, Op::ShiftLeft}},
    {"shr", shift, {0, 0, Op::ShiftRight}},
    {"sar", shift, {0, 0, Op::ShiftRightSigned}},
    {"rol", rotate, {0, Leftwards}},
    {"ror", rotate},
    {"rcl rcr", rotateThroughCarry},
    {"shld", shiftDouble, {0, 0, Op::ShiftLeft}},
    {"shrd", shiftDouble, {0, 0, Op::ShiftRight}},
    {"shlx", shiftWithoutFlags, {0, 0, Op::ShiftLeft}},
    {"shrx", shiftWithoutFlags, {0, 0, Op::ShiftRight}},
    {"sarx", shiftWithoutFlags, {0, 0, Op::ShiftRightSigned}},
    {"rorx", shiftWithoutFlags, {0, 0, Op::RotateRight}},

    {"bt", testBit},
    {"bts", testBit, {0, 0, Op::Or}},
    {"btr", testBit, {0, 0, Op::And}},
    {"btc", testBit, {0, 0, Op::Xor}},

    {"bsf bsr", scanBits},
    {"popcnt lzcnt tzcnt", countBits},
    {"andn", andNot},
    {"bls{i,r,msk} bzhi bextr", manipulate},
    {"pdep pext", manipulate, {0, Flagless}},
};

} // namespace

Table bitFamilies() { return Families; }

} // namespace onsoc::verifier::x86
