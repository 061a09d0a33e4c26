//===- Clobbers.cpp - What a call to a subroutine changes -----------------===//
//
// As in LLVM's interprocedural register allocation, a subroutine is compiled
// before its callers, and their calls get a mask of the registers that it
// leaves alone. The stock passes would do that for every function in the
// module.
//
//===----------------------------------------------------------------------===//

#include "llvm_pass/IR/Subroutine.h"
#include "llvm_pass/Lower/Lower.h"
#include "llvm_pass/Machine/Passes.h"
#include "llvm_pass/Machine/RegisterSecrecy.h"
#include "llvm_pass/Target/TargetHooks.h"
#include "llvm_pass/Trace.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/CodeGen/MachineRegisterInfo.h"
#include "llvm/CodeGen/TargetInstrInfo.h"
#include "llvm/CodeGen/TargetSubtargetInfo.h"

using namespace llvm;
using namespace onsoc;

BitVector onsoc::collectClobbers(const MachineFunction &MF) {
  const TargetRegisterInfo &TRI = *MF.getSubtarget().getRegisterInfo();
  BitVector Written(TRI.getNumRegs()), Clobbers = Written;
  // A linker's veneer may use these.
  for (const MCPhysReg R : TRI.getIntraCallClobberedRegs(&MF))
    Written.set(R);
  for (const MachineBasicBlock &MBB : MF)
    for (const MachineInstr &MI : MBB.instrs())
      for (const MachineOperand &MO : MI.operands()) {
        if (MO.isRegMask())
          Clobbers.setBitsNotInMask(MO.getRegMask());
        else if (MO.isReg() && MO.isDef() && MO.getReg() &&
                 !MF.getRegInfo().isReserved(MO.getReg()))
          Written.set(MO.getReg());
      }
  // To write a part of a register may be to clear the rest.
  for (const unsigned R : Written.set_bits())
    for (MCRegAliasIterator Alias(R, &TRI, true); Alias.isValid(); ++Alias)
      Clobbers.set((*Alias).id());
  if (isTraced("clobbers")) {
    raw_ostream &Out = trace("clobbers") << MF.getName() << " writes";
    for (const unsigned R : Written.set_bits())
      Out << ' ' << printReg(R, &TRI);
    Out << '\n';
  }
  return Clobbers;
}

static const uint32_t *maskOf(MachineFunction &MF, const BitVector &Clobbers) {
  uint32_t *Mask = MF.allocateRegMask();
  for (const unsigned R : seq(1U, Clobbers.size()))
    if (!Clobbers[R])
      Mask[R / 32] |= 1U << R % 32;
  return Mask;
}

/// Replaces what detachExtraArguments has left by copies.
static void bindExtraArguments(MachineBasicBlock &MBB, const TargetHooks &T) {
  MachineFunction &MF = *MBB.getParent();
  const MCInstrDesc &Copy =
      MF.getSubtarget().getInstrInfo()->get(TargetOpcode::COPY);
  const ArrayRef<StringLiteral> Names = T.subroutineRegisters().ExtraArguments;
  unsigned Received = 0;
  SmallVector<Register> ToSend;
  for (MachineInstr &MI : make_early_inc_range(MBB)) {
    if (subroutineCalledBy(MI))
      for (auto [Name, Value] : zip(Names, std::exchange(ToSend, {}))) {
        BuildMI(MBB, MI, MI.getDebugLoc(), Copy, T.reg(Name)).addReg(Value);
        MachineInstrBuilder(MF, MI).addReg(T.reg(Name), RegState::Implicit);
        MF.getRegInfo().clearKillFlags(Value);
      }
    if (!isExtraArgument(MI))
      continue;
    if (MI.all_defs().empty()) {
      ToSend.push_back(MI.all_uses().begin()->getReg());
    } else {
      const MCRegister From = T.reg(Names[Received++]);
      MBB.addLiveIn(From);
      BuildMI(MBB, MBB.begin(), DebugLoc(), Copy,
              MI.all_defs().begin()->getReg())
          .addReg(From);
    }
    MI.eraseFromParent();
  }
}

bool onsoc::applyClobbers(MachineFunction &MF, const TargetHooks &T,
                          const ReportFinder &Reports) {
  if (isSubroutine(MF.getFunction()))
    MF.getRegInfo().setCalleeSavedRegs(
        map_to_vector(T.subroutineRegisters().Saved, [&](StringRef Name) {
          return static_cast<MCPhysReg>(T.reg(Name).id());
        }));
  for (MachineBasicBlock &MBB : MF)
    bindExtraArguments(MBB, T);
  bool Found = false;
  for (MachineBasicBlock &MBB : MF)
    for (MachineInstr &MI : MBB) {
      const Function *Callee = subroutineCalledBy(MI);
      if (!Callee)
        continue;
      const MachineReport *Report = Reports(*Callee);
      if (!Report || Report->Clobbers.empty())
        return false;
      // The allocator cannot move a base pointer out of the way.
      if (any_of(T.generalRegisters(), [&](MCRegister R) {
            return Report->Clobbers[R.id()] && MF.getRegInfo().isReserved(R);
          }))
        return false;
      Found = true;
      for (MachineOperand &MO : MI.operands())
        if (MO.isRegMask())
          MO.setRegMask(maskOf(MF, Report->Clobbers));
    }
  // A long call does not show its target.
  return Found || subroutineCallsIn(MF.getFunction()).empty();
}
