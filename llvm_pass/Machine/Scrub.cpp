//===- Scrub.cpp - Clearing registers on the way out ----------------------===//

#include "llvm_pass/IR/Overflow.h"
#include "llvm_pass/IR/Subroutine.h"
#include "llvm_pass/Machine/Passes.h"
#include "llvm_pass/Machine/RegisterSecrecy.h"
#include "llvm_pass/Options.h"
#include "llvm_pass/Target/SealHooks.h"
#include "llvm_pass/Trace.h"
#include "llvm/CodeGen/LiveRegUnits.h"
#include "llvm/CodeGen/MachineRegisterInfo.h"

using namespace llvm;
using namespace onsoc;

/// Whether other code may see the registers at \p MI. Assembly that clobbers
/// memory may enable interrupts or make a system call.
static bool isExit(const MachineInstr &MI) {
  if (subroutineCalledBy(MI) ||
      (MI.isReturn() && isSubroutine(MI.getMF()->getFunction())))
    return false;
  if (!MI.isInlineAsm())
    return MI.isCall() || MI.isReturn() || MI.getDesc().isTrap();
  return MI.hasUnmodeledSideEffects() && MI.mayStore() && isUsersAssembly(MI);
}

namespace {

class Scrubber {
public:
  Scrubber(MachineFunction &MF, const TargetHooks &T, const Secrecy &S,
           bool SpillsSecrets)
      : MF(MF), T(T), Secrets(MF, T, S, nullptr, SpillsSecrets),
        General(T.generalRegisters()), Other(T.otherRegisters()) {
    for (StringRef Name : T.convention(MF.getFunction()).Arguments)
      Arguments.push_back(T.reg(Name));
  }

  void scrub(MachineBasicBlock &MBB);

private:
  Scrub plan(const MachineInstr &Exit, const LiveRegUnits &Live,
             RegisterSecrecy::State Units);

  MachineFunction &MF;
  const TargetHooks &T;
  RegisterSecrecy Secrets;
  const SmallVector<MCRegister, 32> General, Other;
  SmallVector<MCRegister> Arguments;
};

} // namespace

Scrub Scrubber::plan(const MachineInstr &Exit, const LiveRegUnits &Live,
                     RegisterSecrecy::State Units) {
  const TargetRegisterInfo &TRI = *MF.getSubtarget().getRegisterInfo();
  auto IsDead = [&](MCRegister R) {
    return Live.available(R) && !MF.getRegInfo().isReserved(R);
  };
  Scrub Plan;
  if (Exit.isReturn()) {
    for (const MachineOperand &MO : Exit.operands())
      if (MO.isReg() && MO.getReg() && MO.isDef())
        Secrets.setSecret(MO.getReg(), false, Units); // It is being popped.
      else if (MO.isReg() && MO.getReg() &&
               any_of(TRI.superregs(MO.getReg()),
                      [&](MCRegister R) { return Secrets.isSecret(R, Units); }))
        Plan.NarrowResults.push_back(MO.getReg());
  }

  for (MCRegister R : concat<const MCRegister>(General, Other)) {
    // The verifier cannot know that a callee ignores a pointer to secrets that
    // is left in an argument register.
    const bool IsIdleArgument = Exit.isCall() && is_contained(Arguments, R);
    if (IsDead(R) && (IsIdleArgument || Secrets.isSecret(R, Units))) {
      Plan.Registers.push_back(R);
      Secrets.setSecret(R, false, Units);
    }
  }
  if (!Plan.Registers.empty() && is_contained(General, Plan.Registers.front()))
    Plan.Spare = Plan.Registers.front();
  else if (const auto *Free = find_if(General, IsDead); Free != General.end())
    Plan.Spare = *Free;
  Plan.FlagsAreDead = T.flagsRegister() && Live.available(T.flagsRegister());
  return Plan;
}

using Scrubs = SmallVector<std::pair<MachineInstr *, Scrub>, 1>;

/// Asks for a plan at each instruction, given what is live before it.
static Scrubs planScrubs(
    MachineBasicBlock &MBB,
    function_ref<std::optional<Scrub>(MachineInstr &, const LiveRegUnits &)>
        PlanAt) {
  Scrubs Plans;
  LiveRegUnits Live(*MBB.getParent()->getSubtarget().getRegisterInfo());
  Live.addLiveOuts(MBB);
  for (MachineInstr &MI : reverse(MBB)) {
    if (MI.isDebugInstr())
      continue;
    Live.stepBackward(MI);
    if (std::optional<Scrub> Plan = PlanAt(MI, Live))
      Plans.emplace_back(&MI, std::move(*Plan));
  }
  return Plans;
}

void Scrubber::scrub(MachineBasicBlock &MBB) {
  DenseMap<const MachineInstr *, RegisterSecrecy::State> Before;
  RegisterSecrecy::State Units = Secrets.atEntryOf(MBB);
  for (const MachineInstr &MI : MBB) {
    if (isExit(MI))
      Before[&MI] = Units;
    Secrets.step(MI, Units);
  }
  if (Before.empty())
    return;

  auto PlanAt = [&](MachineInstr &MI,
                    const LiveRegUnits &Live) -> std::optional<Scrub> {
    const auto Found = Before.find(&MI);
    if (Found == Before.end())
      return std::nullopt;
    return plan(MI, Live, Found->second);
  };
  for (auto &[Exit, Plan] : planScrubs(MBB, PlanAt)) {
    for (MCRegister R : Plan.Registers)
      trace("scrub") << MF.getName() << " clears "
                     << printReg(R, MF.getSubtarget().getRegisterInfo())
                     << " in " << printMBBReference(MBB) << '\n';
    T.scrub({MBB, Exit->getIterator()}, Plan);
  }
}

void onsoc::scrubRegisters(MachineFunction &MF, const TargetHooks &T,
                           const Secrecy &S, bool SpillsSecrets) {
  Scrubber Worker(MF, T, S, SpillsSecrets);
  for (MachineBasicBlock &MBB : MF)
    Worker.scrub(MBB);
  if (isSubroutine(MF.getFunction()))
    T.scrubPrologue(MF.front());
}

static Scrub allBut(const LiveRegUnits &Live, const MachineFunction &MF,
                    const TargetHooks &T) {
  Scrub Plan;
  for (const MCRegister R :
       concat<const MCRegister>(T.generalRegisters(), T.otherRegisters()))
    if (!MF.getRegInfo().isReserved(R) && Live.available(R) &&
        none_of(Plan.Registers, [&](MCRegister Cleared) {
          return MF.getSubtarget().getRegisterInfo()->isSubRegister(Cleared, R);
        }))
      Plan.Registers.push_back(R);
  if (!Plan.Registers.empty() &&
      is_contained(T.generalRegisters(), Plan.Registers.front()))
    Plan.Spare = Plan.Registers.front();
  return Plan;
}

static void scrubBeforeOtherCode(MachineBasicBlock &MBB, const TargetHooks &T) {
  auto PlanAt = [&](MachineInstr &MI,
                    const LiveRegUnits &Live) -> std::optional<Scrub> {
    const Function *Callee = functionCalledBy(MI);
    if (!MI.isCall() || (Callee && isCopy(*Callee)))
      return std::nullopt;
    return allBut(Live, *MBB.getParent(), T);
  };
  for (auto &[Call, Plan] : planScrubs(MBB, PlanAt))
    T.scrub({MBB, Call->getIterator()}, Plan);
}

void onsoc::scrubCopy(MachineFunction &MF, const TargetHooks &T) {
  // Only a wiped stack may call other code.
  if (overflowMode() == OverflowMode::Wiped &&
      MF.getFunction().hasFnAttribute(CautiousAttribute))
    for (MachineBasicBlock &MBB : MF)
      scrubBeforeOtherCode(MBB, T);

  Scrub Everything =
      allBut(LiveRegUnits(*MF.getSubtarget().getRegisterInfo()), MF, T);
  if (isSealed(MF.getFunction())) {
    for (const StringRef Name : T.sealing()->reservedRegisters())
      Everything.Registers.push_back(T.reg(Name));
    T.scrubPrologue(MF.front());
  }
  for (MachineBasicBlock &MBB : MF)
    for (MachineInstr &MI : MBB)
      if (MI.getDesc().isTrap())
        T.scrub({MBB, MI.getIterator()}, Everything);
}
