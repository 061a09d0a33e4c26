//===- Integer.cpp - RISC-V arithmetic, logic and scalar crypto -----------===//

#include "verifier/isa/riscv/Lifter.h"

namespace onsoc::verifier::riscv {
namespace {

Operand firstSource(Lifter &L) {
  return L.Row.has(FromHalf) ? L.resized(L.readRegister(1, 4), 8)
                             : L.read(1, L.size());
}

void binary(Lifter &L) {
  const Slice Dst = L.destination(L.size());
  Operand Second = L.read(2, Dst.Size);
  if (L.Row.has(Inverts))
    Second = L.computed(Op::Xor, Dst.Size, Second, constant(-1));
  L.compute(L.Row.Does, Dst, firstSource(L), Second);
  L.commit(Dst);
}

/// Of a register, only the bits that can count a position are used.
Operand shiftCount(Lifter &L, bool IsNegated = false) {
  Operand Count = L.read(2, 1);
  if (IsNegated)
    Count = L.computed(Op::Sub, 1, constant(0), Count);
  return Count.isRegister()
             ? L.computed(Op::And, 1, Count, constant(8 * L.size() - 1))
             : Count;
}

void shift(Lifter &L) {
  const Slice Dst = L.destination(L.size());
  const Operand Count = shiftCount(L, L.Row.has(Inverts));
  L.compute(L.Row.Does, Dst, firstSource(L), Count);
  L.commit(Dst);
}

void shiftAndAdd(Lifter &L) {
  const Slice Scaled = L.computed(Op::ShiftLeft, 8, firstSource(L),
                                  constant(L.Mnemonic[2] - '0'));
  L.compute(Op::Add, L.destination(), L.read(2), Scaled);
}

void changeBit(Lifter &L) {
  const Slice Bit = L.computed(Op::ShiftLeft, 8, constant(1), shiftCount(L));
  if (L.Row.has(Inverts))
    L.compute(Op::Xor, Bit, Bit, constant(-1));
  L.compute(L.Row.Does, L.destination(), L.read(1), Bit);
}

void extractBit(Lifter &L) {
  const Slice Shifted = L.computed(Op::ShiftRight, 8, L.read(1), shiftCount(L));
  L.compute(Op::And, L.destination(), Shifted, constant(1));
}

int64_t upperImmediate(Lifter &L) {
  return static_cast<int32_t>(static_cast<uint32_t>(L.immediate(1)) << 12);
}

void loadUpper(Lifter &L) {
  L.copy(L.destination(), constant(upperImmediate(L)));
}

void addUpperToPc(Lifter &L) {
  L.copy(L.destination(), Operand::address(L.Address + upperImmediate(L)));
}

Slice isLess(Lifter &L) {
  L.compare(1, 2);
  return L.test(L.Row.has(Signed) ? Condition::Less : Condition::Below);
}

void setIfLess(Lifter &L) { L.commit(isLess(L), /*IsSigned=*/false); }

void minimumOrMaximum(Lifter &L) {
  const unsigned IfLess = L.Mnemonic.starts_with("min") ? 1 : 2;
  L.select(L.destination(), isLess(L), L.read(IfLess), L.read(3 - IfLess));
}

void multiplyHigh(Lifter &L) {
  const Slice A = L.readRegister(1), B = L.readRegister(2);
  L.commit(L.highProduct(A, B, L.Row.has(Signed)));
}

void extend(Lifter &L) {
  L.commit(L.readRegister(1, L.size()), L.Row.has(Signed));
}

void pack(Lifter &L) {
  const unsigned Half = L.size();
  const Slice Both = L.temporary(2 * Half);
  L.copy(Both.part(0, Half), L.read(1, Half));
  L.copy(Both.part(Half, Half), L.read(2, Half));
  L.commit(Both, L.Row.has(Signed));
}

void reverseBytes(Lifter &L) {
  L.reverse(L.destination(), L.readRegister(1), 1, 8);
}

void eachByte(Lifter &L) { L.mixLanes(L.destination(), 1, {L.read(1)}); }

void countLeadingZeros(Lifter &L) {
  const Slice Dst = L.destination(L.size());
  L.countLeadingZeros(Dst, L.readRegister(1, Dst.Size));
  L.commit(Dst);
}

/// The destination is some function of the other registers.
void opaque(Lifter &L) {
  const Slice Dst = L.destination(L.size());
  L.mix(Dst,
        {L.read(1, Dst.Size), L.count() > 2 ? L.read(2, Dst.Size) : Operand()});
  L.commit(Dst);
}

const Family<Lifter> Families[] = {
    {"add addi", binary, {0, 0, Op::Add}},
    {"addw addiw", binary, {4, 0, Op::Add}},
    {"add.uw", binary, {0, FromHalf, Op::Add}},
    {"sub", binary, {0, 0, Op::Sub}},
    {"subw", binary, {4, 0, Op::Sub}},
    {"mul", binary, {0, 0, Op::Mul}},
    {"mulw", binary, {4, 0, Op::Mul}},
    {"and andi", binary, {0, 0, Op::And}},
    {"andn", binary, {0, Inverts, Op::And}},
    {"or ori", binary, {0, 0, Op::Or}},
    {"orn", binary, {0, Inverts, Op::Or}},
    {"xor xori", binary, {0, 0, Op::Xor}},
    {"xnor", binary, {0, Inverts, Op::Xor}},
    {"sh{1,2,3}add", shiftAndAdd},
    {"sh{1,2,3}add.uw", shiftAndAdd, {0, FromHalf}},

    {"sll slli", shift, {0, 0, Op::ShiftLeft}},
    {"sllw slliw", shift, {4, 0, Op::ShiftLeft}},
    {"slli.uw", shift, {0, FromHalf, Op::ShiftLeft}},
    {"srl srli", shift, {0, 0, Op::ShiftRight}},
    {"srlw srliw", shift, {4, 0, Op::ShiftRight}},
    {"sra srai", shift, {0, 0, Op::ShiftRightSigned}},
    {"sraw sraiw", shift, {4, 0, Op::ShiftRightSigned}},
    {"ror rori", shift, {0, 0, Op::RotateRight}},
    {"rorw roriw", shift, {4, 0, Op::RotateRight}},
    {"rol", shift, {0, Inverts, Op::RotateRight}},
    {"rolw", shift, {4, Inverts, Op::RotateRight}},
    {"bset bseti", changeBit, {0, 0, Op::Or}},
    {"bclr bclri", changeBit, {0, Inverts, Op::And}},
    {"binv binvi", changeBit, {0, 0, Op::Xor}},
    {"bext bexti", extractBit},

    {"lui", loadUpper},
    {"auipc", addUpperToPc},
    {"slt slti", setIfLess, {0, Signed}},
    {"sltu sltiu", setIfLess},
    {"min max", minimumOrMaximum, {0, Signed}},
    {"minu maxu", minimumOrMaximum},
    {"mulh", multiplyHigh, {0, Signed}},
    {"mulhu", multiplyHigh},

    {"sext.b", extend, {1, Signed}},
    {"sext.h", extend, {2, Signed}},
    {"zext.h", extend, {2}},
    {"packh", pack, {1}},
    {"packw", pack, {2, Signed}},
    {"pack", pack, {4}},
    {"rev8", reverseBytes},
    {"brev8 orc.b", eachByte},
    {"clz", countLeadingZeros},
    {"clzw", countLeadingZeros, {4}},

    {"mulhsu {div,rem}{,u} ctz{,w} cpop clmul{,h,r} xperm{4,8}", opaque},
    {"{div,rem}{,u}w cpopw", opaque, {4}},
    {"aes64{es,esm,ds,dsm,im,ks1i,ks2} sha512{sig,sum}{0,1}", opaque},
    {"sha256{sig,sum}{0,1} sm3p{0,1} sm4{ed,ks}", opaque, {4}},
};

} // namespace

Table integerFamilies() { return Families; }

} // namespace onsoc::verifier::riscv
