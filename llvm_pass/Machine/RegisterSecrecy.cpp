//===- RegisterSecrecy.cpp - Which registers are secret -------------------===//

#include "llvm_pass/Machine/RegisterSecrecy.h"
#include "llvm_pass/IR/Overflow.h"
#include "llvm_pass/IR/Subroutine.h"
#include "llvm_pass/Lower/Lower.h"
#include "llvm_pass/Machine/SpillWebs.h"
#include "llvm_pass/Target/TargetHooks.h"
#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/CodeGen/MachineRegisterInfo.h"
#include "llvm/CodeGen/TargetInstrInfo.h"
#include "llvm/CodeGen/TargetSubtargetInfo.h"
#include "llvm/IR/InstIterator.h"

using namespace llvm;
using namespace onsoc;

StringRef onsoc::assemblyOf(const MachineInstr &MI) {
  return MI.isInlineAsm()
             ? MI.getOperand(InlineAsm::MIOp_AsmString).getSymbolName()
             : "";
}

bool onsoc::isUsersAssembly(const MachineInstr &MI) {
  return !assemblyOf(MI).trim().empty() && !markOf(MI) && !isFunctionRecord(MI);
}

const Function *onsoc::subroutineCalledBy(const MachineInstr &MI) {
  if (MI.isCall())
    for (const MachineOperand &MO : MI.operands())
      if (const auto *F =
              MO.isGlobal() ? dyn_cast<Function>(MO.getGlobal()) : nullptr)
        return isSubroutine(*F) ? F : nullptr;
  return nullptr;
}

RegisterSecrecy::RegisterSecrecy(MachineFunction &MF, const TargetHooks &T,
                                 const Secrecy &S, const SpillWebs *Spills,
                                 bool StackIsSecret)
    : MF(MF), TRI(*MF.getSubtarget().getRegisterInfo()), T(T), S(S),
      Spills(Spills), StackIsSecret(StackIsSecret),
      Entries(MF.getNumBlockIDs(), State(TRI.getNumRegUnits())),
      SecretWebs(Spills ? Spills->webs().size() : 0),
      SecretVirtualRegisters(MF.getRegInfo().getNumVirtRegs()) {
  const Function &F = MF.getFunction();
  State &AtEntry = Entries[MF.front().getNumber()];
  // The caller of a subroutine may have left a secret anywhere.
  if (isSubroutine(F))
    for (MCRegister R :
         concat<MCRegister>(T.generalRegisters(), T.otherRegisters()))
      setSecret(R, true, AtEntry);
  const SmallVector<Place> Places = T.placeArguments(F);
  for (auto [A, Where] : zip(F.args(), Places))
    for (const Place::Part &Part : Where.Parts)
      if (S.isSecret(&A) || isSubroutine(F))
        setSecret(T.reg(Part.Register), S.isSecret(&A), AtEntry);

  for (const Instruction &I : instructions(F))
    if (const auto *Call = dyn_cast<CallBase>(&I);
        Call && Call->isInlineAsm() &&
        (S.isSecret(Call) || any_of(Call->args(), [&](const Value *Operand) {
           return S.readsSecret(Operand);
         })))
      SecretAssembly.insert(
          cast<InlineAsm>(Call->getCalledOperand())->getAsmString());

  const ReversePostOrderTraversal<MachineFunction *> Order(&MF);
  do {
    Changed = false;
    for (MachineBasicBlock *MBB : Order) {
      State Units = atEntryOf(*MBB);
      for (const MachineInstr &MI : *MBB)
        step(MI, Units);
      for (const MachineBasicBlock *Successor : MBB->successors()) {
        State &Entry = Entries[Successor->getNumber()];
        Changed |= Units.test(Entry);
        Entry |= Units;
      }
    }
  } while (Changed);
}

bool RegisterSecrecy::isSecret(Register R, const State &Units) const {
  if (R.isVirtual())
    return SecretVirtualRegisters[R.virtRegIndex()];
  return R && any_of(TRI.regunits(R), [&](MCRegUnit Unit) {
           return Units[static_cast<unsigned>(Unit)];
         });
}

void RegisterSecrecy::setSecret(Register R, bool IsSecret, State &Units) {
  if (R.isVirtual()) {
    Changed |= IsSecret && !isSecret(R, Units);
    if (IsSecret)
      SecretVirtualRegisters.set(R.virtRegIndex());
  } else if (R && !MF.getRegInfo().isReserved(R)) {
    for (MCRegUnit Unit : TRI.regunits(R))
      Units[static_cast<unsigned>(Unit)] = IsSecret;
  }
}

bool RegisterSecrecy::loadsSecret(const MachineInstr &MI) const {
  // It may read through any pointer, into its outputs and its clobbers.
  if (MI.isInlineAsm())
    return (MI.mayLoad() || isUsersAssembly(MI)) && !markOf(MI) &&
           SecretAssembly.contains(assemblyOf(MI));
  if (!MI.mayLoad() || MI.getFlag(MachineInstr::FrameDestroy))
    return false;
  if (std::optional<unsigned> Web = Spills ? Spills->webOf(MI) : std::nullopt)
    return SecretWebs[*Web];
  if (MI.memoperands_empty())
    return none_of(MI.operands(),
                   [](const MachineOperand &MO) { return MO.isCPI(); });
  return any_of(MI.memoperands(), [&](const MachineMemOperand *Access) {
    if (Access->getPseudoValue())
      return StackIsSecret;
    return !Access->getValue() || S.readsSecret(Access->getValue());
  });
}

const Function *onsoc::functionCalledBy(const MachineInstr &MI) {
  if (MI.isCall())
    for (const MachineOperand &MO : MI.operands())
      if (MO.isGlobal())
        return dyn_cast<Function>(MO.getGlobal());
  return nullptr;
}

bool RegisterSecrecy::returnsSecret(const MachineInstr &Call) const {
  if (const Function *Callee = functionCalledBy(Call))
    return Signature::of(*Callee).Result == Kind::Secret;
  // A long call has its target in a register.
  return any_of(instructions(MF.getFunction()), [&](const Instruction &I) {
    return isRealCall(I) && S.isSecret(&I);
  });
}

bool RegisterSecrecy::producesSecret(const MachineInstr &MI,
                                     const State &Units) const {
  if (MI.isCall())
    return returnsSecret(MI);
  if (const std::optional<Marker> Mark = markOf(MI);
      Mark == Marker::Secret || Mark == Marker::Declassify)
    return Mark == Marker::Secret;
  // An undefined operand counts too: its register holds something.
  return any_of(MI.all_uses(),
                [&](const MachineOperand &Use) {
                  return isSecret(Use.getReg(), Units);
                }) ||
         loadsSecret(MI);
}

void RegisterSecrecy::step(const MachineInstr &MI, State &Units) {
  if (MI.isMetaInstruction() || T.keepsDefinedRegisters(MI))
    return;
  const bool IsSecret = producesSecret(MI, Units);
  if (IsSecret && Spills && MI.mayStore())
    if (std::optional<unsigned> Web = Spills->webOf(MI);
        Web && !SecretWebs[*Web]) {
      SecretWebs.set(*Web);
      Changed = true;
    }

  // Both sides of a call scrub the registers that it may clobber, unless it is
  // to a subroutine: then neither does.
  const bool LeavesSecrets = subroutineCalledBy(MI);
  for (const MachineOperand &MO : MI.operands())
    if (MO.isRegMask())
      for (unsigned Unit : seq(Units.size()))
        if (MO.clobbersPhysReg(
                *MCRegUnitRootIterator(static_cast<MCRegUnit>(Unit), &TRI)))
          Units[Unit] = LeavesSecrets;

  // A copy scrubs nothing.
  if (const Function *Callee = functionCalledBy(MI);
      Callee && isCopy(*Callee)) {
    const uint32_t *Kept =
        find_if(MI.operands(), std::mem_fn(&MachineOperand::isRegMask))
            ->getRegMask();
    for (const MCRegister R :
         concat<const MCRegister>(T.generalRegisters(), T.otherRegisters()))
      if (MachineOperand::clobbersPhysReg(Kept, R) ||
          MI.definesRegister(R, &TRI))
        setSecret(R, true, Units);
    return;
  }

  // These list registers that they may well leave as they are.
  const bool MayKeep = MI.isInlineAsm()
                           ? !markOf(MI)
                           : MF.getSubtarget().getInstrInfo()->isPredicated(MI);
  for (const MachineOperand &Def : MI.all_defs()) {
    const bool IsBookkeeping =
        Def.getOperandNo() >=
            MI.getNumExplicitOperands() + MI.getDesc().implicit_defs().size() &&
        !MI.isCall();
    if (!T.isWriteBack(Def) && (IsSecret || !(MayKeep || IsBookkeeping)))
      setSecret(Def.getReg(), IsSecret, Units);
  }
}
