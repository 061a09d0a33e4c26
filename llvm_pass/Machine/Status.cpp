//===- Status.cpp - The sticky status bits --------------------------------===//
//
// Floating-point and saturating arithmetic leave in MXCSR, FPSR or FPSCR
// whether it was inexact or overflowed. Clearing those bits would lose the
// caller's, and x86 cannot do it without storing them. So the register is saved
// while it is public, and put back.
//
//===----------------------------------------------------------------------===//

#include "llvm_pass/Lower/Lower.h"
#include "llvm_pass/Lower/Strategy.h"
#include "llvm_pass/Machine/Passes.h"
#include "llvm_pass/Machine/RegisterSecrecy.h"
#include "llvm_pass/Target/TargetHooks.h"
#include "llvm_pass/Trace.h"
#include "llvm/CodeGen/MachineFrameInfo.h"
#include "llvm/CodeGen/TargetInstrInfo.h"
#include "llvm/CodeGen/TargetLowering.h"
#include "llvm/Support/Regex.h"

using namespace llvm;
using namespace onsoc;

namespace {

/// Tells what an instruction does to the status register.
class StatusEffects {
public:
  StatusEffects(const StatusRegister &Status, const TargetInstrInfo &TII)
      : TII(TII), Setting(Status.SettingOpcodes),
        Writing(Status.WritingOpcodes),
        SettingAssembly(Status.SettingAssembly, Regex::IgnoreCase) {}

  bool maySet(const MachineInstr &MI) {
    if (MI.isInlineAsm())
      return isUsersAssembly(MI) && SettingAssembly.match(assemblyOf(MI));
    const auto [Entry, IsNew] = Sets.try_emplace(MI.getOpcode());
    if (IsNew)
      Entry->second = MI.getDesc().mayRaiseFPException() ||
                      Setting.match(TII.getName(MI.getOpcode()));
    return Entry->second;
  }

  bool writes(const MachineInstr &MI) const {
    return MI.hasUnmodeledSideEffects() &&
           Writing.match(TII.getName(MI.getOpcode()));
  }

private:
  const TargetInstrInfo &TII;
  const Regex Setting, Writing, SettingAssembly;
  DenseMap<unsigned, bool> Sets;
};

} // namespace

static SmallPtrSet<const MachineInstr *, 8>
findSecretSetters(MachineFunction &MF, const TargetHooks &T, const Secrecy &S,
                  StatusEffects &Effects) {
  SmallPtrSet<const MachineInstr *, 8> Setters;
  for (const MachineBasicBlock &MBB : MF)
    for (const MachineInstr &MI : MBB)
      if (Effects.maySet(MI))
        Setters.insert(&MI);
  // Secrecy is not followed through a stack that may hold secrets.
  if (Setters.empty() || !staysInRegisters(MF.getFunction()))
    return Setters;
  RegisterSecrecy Secrets(MF, T, S);
  for (const MachineBasicBlock &MBB : MF) {
    RegisterSecrecy::State Units = Secrets.atEntryOf(MBB);
    for (const MachineInstr &MI : MBB) {
      if (Setters.contains(&MI) && !Secrets.producesSecret(MI, Units))
        Setters.erase(&MI);
      Secrets.step(MI, Units);
    }
  }
  return Setters;
}

void onsoc::restoreStatus(MachineFunction &MF, const TargetHooks &T,
                          const Secrecy &S) {
  const std::optional<StatusRegister> Status = T.statusRegister();
  if (!Status)
    return;
  StatusEffects Effects(*Status, *MF.getSubtarget().getInstrInfo());
  const auto Setters = findSecretSetters(MF, T, S, Effects);
  if (Setters.empty())
    return;
  trace("restore-status") << MF.getName() << " may set sticky bits at "
                          << Setters.size() << " instructions\n";

  // No scheduler moves anything past a change of the stack pointer.
  const Register StackPointer = MF.getSubtarget()
                                    .getTargetLowering()
                                    ->getStackPointerRegisterToSaveRestore();
  auto Fence = [&](MachineInstr *MI) {
    MachineInstrBuilder(MF, MI).addReg(StackPointer, RegState::ImplicitDefine);
  };
  const int Slot =
      MF.getFrameInfo().CreateStackObject(8, Align(8), /*isSpillSlot=*/false);
  for (MachineBasicBlock &MBB : MF)
    for (MachineInstr &MI : make_early_inc_range(MBB)) {
      const bool RunsOtherCode =
          MI.isCall() || (isUsersAssembly(MI) && MI.hasUnmodeledSideEffects() &&
                          !Setters.contains(&MI));
      if (RunsOtherCode || MI.isReturn() || MI.getDesc().isTrap())
        Fence(T.restoreStatus({MBB, MI.getIterator()}, Slot));
      // What that code does to the status, such as a new rounding mode, stands.
      if ((RunsOtherCode || Effects.writes(MI)) && !MI.isTerminator())
        Fence(T.saveStatus({MBB, std::next(MI.getIterator())}, Slot));
    }
  Fence(T.saveStatus({MF.front(), MF.front().begin()}, Slot));
}
