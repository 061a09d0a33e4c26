//===- Control.cpp - RISC-V branches and status registers -----------------===//

#include "verifier/isa/riscv/Lifter.h"
#include "llvm/ADT/StringSwitch.h"

using namespace llvm;

namespace onsoc::verifier::riscv {
namespace {

/// In `sstatus`.
constexpr int64_t InterruptEnable = 2;

void branch(Lifter &L) {
  const auto Cond = StringSwitch<Condition>(L.Mnemonic)
                        .Case("beq", Condition::Equal)
                        .Case("bne", Condition::NotEqual)
                        .Case("blt", Condition::Less)
                        .Case("bge", Condition::GreaterOrEqual)
                        .Case("bltu", Condition::Below)
                        .Default(Condition::AboveOrEqual);
  L.jumpIf(Cond, L.compare(0, 1), Operand::address(L.immediate(2)));
}

/// What links another register is millicode, which comes back but keeps to no
/// ABI. A PLT links `t1`, only to tell the lazy binder which entry it is.
void transfer(Lifter &L, Operand To) {
  if (L.isZero(0))
    return L.perform(Op::Jump, To);
  const bool IsCall = L.term(0) == "ra";
  L.require(IsCall || (L.term(0) == "t1" && L.term(L.count() - 1) == "t3"));
  L.copy(L.destination(), Operand::address(L.NextAddress));
  L.perform(IsCall ? Op::Call : Op::Jump, To);
}

void direct(Lifter &L) { transfer(L, Operand::address(L.immediate(1))); }

/// The processor clears bit 0 of the target. No odd address is decoded instead.
void indirect(Lifter &L) {
  const auto [Base, Offset] = L.location(1);
  if (L.isZero(0) && Base.Bytes == Ra && !Offset)
    return L.perform(Op::Return, Ra);
  transfer(L, Offset ? L.computed(Op::Add, 8, Base, constant(Offset))
                     : L.apartFrom(Ra, Base.Bytes));
}

void nothing(Lifter &) {}
void trap(Lifter &L) { L.perform(Op::Trap); }
void breakpoint(Lifter &L) { L.perform(Op::Breakpoint); }

void systemCall(Lifter &L) {
  L.perform(Op::SystemCall);
  L.mix(A0, {});
}

/// A register that is not modelled holds nothing secret, since an instruction
/// that writes to it is unsupported. `seed` ignores what is written.
void accessStatus(Lifter &L) {
  const bool Replaces = L.Mnemonic[4] == 'w', Clears = L.Mnemonic[4] == 'c';
  const Slice Status = registers().find(L.term(1)).value_or(Slice());
  const Operand Given = L.read(2);
  const Slice Old = L.mixed(8, {Status.empty() ? Operand() : Status});
  if ((Replaces || Given.isRegister() || Given.Value) && L.term(1) != "seed") {
    if (Replaces)
      L.mix(Status, {Given});
    else
      L.mayChange(Status, {Given});
    if (Status == Sstatus && !Clears)
      L.perform(Op::UnmaskInterrupts);
    else if (Status == Sstatus && (Given.Value & InterruptEnable))
      L.perform(Op::MaskInterrupts);
  }
  L.commit(Old);
}

const Family<Lifter> Families[] = {
    {"b{eq,ne,lt,ge,ltu,geu}", branch},
    {"jal", direct},
    {"jalr", indirect},
    {"unimp", trap},
    {"ebreak", breakpoint},
    {"ecall", systemCall},
    {"fence fence.i fence.tso", nothing},
    {"csrr{w,s,c}{,i}", accessStatus},
};

} // namespace

void farTransfer(Lifter &L, uint64_t Upper) {
  const auto [Base, Offset] = L.location(1);
  L.copy(Base.Bytes, Operand::address(Upper));
  transfer(L, Operand::address(Upper + Offset));
}

Table controlFamilies() { return Families; }

} // namespace onsoc::verifier::riscv
