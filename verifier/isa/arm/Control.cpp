//===- Control.cpp - Arm branches and floating-point status ---------------===//

#include "verifier/isa/arm/Lifter.h"

using namespace llvm;

namespace onsoc::verifier::arm {
namespace {

/// FPSCR's Len and Stride make VFP instructions act on several registers.
constexpr ModeBits ShortVectors = {2, 0x37, /*AreClear=*/true};

Operand codeAt(uint64_t Address, bool Thumb) {
  return Operand::address(static_cast<uint32_t>(Address) | Thumb);
}

void jump(Lifter &L) { L.perform(Op::Jump, codeAt(L.immediate(0), L.Thumb)); }

void conditionalJump(Lifter &L) {
  L.predicate(*parseCondition(L.Mnemonic.take_back(2)));
  jump(L);
}

void compareAndJump(Lifter &L) {
  L.jumpIf(L.Mnemonic == "cbz" ? Condition::Equal : Condition::NotEqual,
           L.general(0), codeAt(L.immediate(1), /*Thumb=*/true));
}

void jumpToRegister(Lifter &L) {
  L.perform(L.term(0).Bytes == Lr ? Op::Return : Op::Jump, L.read(0));
}

void jumpByTable(Lifter &L) {
  Slice Entry =
      L.loaded(L.Row.Lane, {L.computed(Op::Add, 4, L.read(0), L.read(1))});
  Slice To = L.computed(Op::ShiftLeft, 4, L.resized(Entry, 4), constant(1));
  L.compute(Op::Add, To, codeAt(L.pc(), /*Thumb=*/true), To);
  L.perform(Op::Jump, To);
}

void call(Lifter &L) {
  bool Switches = L.Mnemonic == "blx";
  Operand To = L.term(0).isInteger()
                   ? codeAt(L.immediate(0), L.Thumb != Switches)
                   : L.apartFrom(Lr, L.general(0));
  L.copy(Lr, codeAt(L.NextAddress, L.Thumb));
  L.perform(Op::Call, To);
}

void nothing(Lifter &) {}
void trap(Lifter &L) { L.perform(Op::Trap); }

void systemCall(Lifter &L) {
  L.perform(Op::SystemCall);
  L.mix(General[0], {});
}

void breakpoint(Lifter &L) {
  constexpr int64_t Semihosting = 0xab;
  if (L.immediate(0) == Semihosting)
    systemCall(L);
  else
    L.perform(Op::Breakpoint);
}

void readFloatStatus(Lifter &L) {
  L.require(L.term(1).Bytes == Fpscr);
  if (L.term(0).Name.equals_insensitive("apsr_nzcv"))
    return L.mix(Nzcv, {FloatFlags});
  L.mix(L.general(0), {Fpscr});
  L.readMode(L.general(0), ShortVectors);
}

void writeFloatStatus(Lifter &L) {
  L.require(L.term(0).Bytes == Fpscr);
  L.writeMode(L.general(1), ShortVectors);
  L.mix(Fpscr, {L.general(1)});
}

const Family<Lifter> Families[] = {
    {"b", jump},
    {"b{eq,ne,lo,hs,ls,hi,lt,ge,le,gt,mi,pl,vs,vc}", conditionalJump},
    {"cb{,n}z", compareAndJump},
    {"bx", jumpToRegister},
    {"tbb", jumpByTable, {1}},
    {"tbh", jumpByTable, {2}},
    {"bl blx", call},
    {"udf trap", trap},
    {"bkpt", breakpoint},
    {"svc", systemCall},

    {"it nop yield csdb sb dmb dsb isb clrex", nothing},
    {"vmrs", readFloatStatus},
    {"vmsr", writeFloatStatus},
};

} // namespace

Table controlFamilies() { return Families; }

} // namespace onsoc::verifier::arm
