//===- Control.cpp - AArch64 branches and system registers ----------------===//

#include "verifier/isa/aarch64/Lifter.h"

namespace onsoc::verifier::aarch64 {
namespace {

constexpr int64_t IrqMask = 2, FiqMask = 1;

Operand destinationOfBranch(Lifter &L) {
  return L.term(0).isInteger() ? L.target(0) : L.readRegister(0);
}

void jump(Lifter &L) { L.perform(Op::Jump, destinationOfBranch(L)); }

void conditionalJump(Lifter &L) {
  L.predicate(*parseCondition(L.Mnemonic.take_back(2)));
  jump(L);
}

Condition whenZeroOrNot(const Lifter &L) {
  return L.Mnemonic.ends_with("nz") ? Condition::NotEqual : Condition::Equal;
}

void compareAndJump(Lifter &L) {
  L.jumpIf(whenZeroOrNot(L), L.readRegister(0), L.target(1));
}

void testAndJump(Lifter &L) {
  uint64_t Bit = L.immediate(1);
  Slice Byte = L.lane(L.readRegister(0), 1, Bit / 8);
  L.jumpIf(whenZeroOrNot(L),
           L.computed(Op::And, 1, Byte, constant(1 << Bit % 8)), L.target(2));
}

void call(Lifter &L) {
  Operand To = destinationOfBranch(L);
  if (To.isRegister())
    To = L.apartFrom(Lr, To.Bytes);
  L.copy(Lr, Operand::address(L.Address + 4));
  L.perform(Op::Call, To);
}

void ret(Lifter &L) {
  L.perform(Op::Return, L.count() == 0 ? Lr : L.readRegister(0));
}

void nothing(Lifter &) {}
void trap(Lifter &L) { L.perform(Op::Trap); }

void systemCall(Lifter &L) {
  L.perform(Op::SystemCall);
  L.mix(General[0], {});
}

void signPointer(Lifter &L) {
  Slice Pointer = L.destination(0);
  L.mix(Pointer,
        {L.readRegister(0), L.count() > 1 ? L.readRegister(1) : Operand()});
}

/// Empty if the register is not modelled.
Slice systemRegister(Lifter &L, unsigned I) {
  return registers().find(L.term(I).Name.lower()).value_or(Slice());
}

/// A register that is not modelled holds nothing secret, since an instruction
/// that writes to it is unsupported.
void readSystem(Lifter &L) {
  Slice Dst = L.destination(0), Source = systemRegister(L, 1);
  if (Source.Size == Dst.Size)
    L.copy(Dst, Source);
  else
    L.mix(Dst, {Source.empty() ? Operand() : Source});
  if (L.term(1).Name.starts_with_insensitive("rndr"))
    L.mix(Nzcv, {});
}

void writeProcessState(Lifter &L) {
  llvm::StringRef Field = L.term(0).Name;
  int64_t Bits = L.immediate(1);
  if (Field.equals_insensitive("daifset")) {
    if (Bits & IrqMask)
      L.perform(Op::MaskInterrupts);
  } else if (Field.equals_insensitive("daifclr")) {
    if (Bits & (IrqMask | FiqMask))
      L.perform(Op::UnmaskInterrupts);
  } else {
    L.require(Field.equals_insensitive("dit") ||
              Field.equals_insensitive("ssbs") ||
              Field.equals_insensitive("pan"));
  }
}

void writeSystem(Lifter &L) {
  if (L.term(1).isInteger())
    return writeProcessState(L);
  Slice Dst = systemRegister(L, 0);
  Operand Value = L.read(1, 8);
  if (Dst.Size == 8)
    L.copy(Dst, Value);
  else
    L.mix(Dst, {Value});
  if (Dst == Daif)
    L.perform(Op::UnmaskInterrupts);
}

const Family<Lifter> Families[] = {
    {"b br", jump},
    {"b.{eq,ne,lo,hs,ls,hi,lt,ge,le,gt,mi,pl,vs,vc,al,nv}", conditionalJump},
    {"cb{,n}z", compareAndJump},
    {"tb{,n}z", testAndJump},
    {"bl blr", call},
    {"ret reta{a,b}", ret},
    {"brk udf", trap},
    {"svc", systemCall},

    {"nop yield bti csdb sb {,p}ssbb dmb dsb isb clrex", nothing},
    // The return address is taken to be the same with its signature as without.
    {"{pac,aut}i{a,b}{sp,z} xpaclri", nothing},
    {"{pac,aut}{i,d}{,z}{a,b} xpac{i,d}", signPointer},
    {"mrs", readSystem},
    {"msr", writeSystem},
};

} // namespace

Table controlFamilies() { return Families; }

} // namespace onsoc::verifier::aarch64
