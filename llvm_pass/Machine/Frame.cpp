//===- Frame.cpp - How much stack a function needs ------------------------===//

#include "llvm_pass/Machine/Passes.h"
#include "llvm_pass/Trace.h"
#include "llvm/CodeGen/MachineFrameInfo.h"
#include "llvm/CodeGen/MachineFunction.h"
#include "llvm/CodeGen/TargetFrameLowering.h"
#include "llvm/CodeGen/TargetInstrInfo.h"
#include "llvm/CodeGen/TargetRegisterInfo.h"
#include "llvm/CodeGen/TargetSubtargetInfo.h"

using namespace llvm;
using namespace onsoc;

static uint64_t fixedBytesOf(const MachineFunction &MF) {
  const MachineFrameInfo &Frame = MF.getFrameInfo();
  const TargetFrameLowering &Layout = *MF.getSubtarget().getFrameLowering();
  // The local area starts below the return address, where a call pushes one.
  int64_t Bytes = Frame.getStackSize() - Layout.getOffsetOfLocalArea();
  // The stack size leaves out what lies in the red zone.
  for (int Object : seq(Frame.getObjectIndexBegin(), Frame.getObjectIndexEnd()))
    if (!Frame.isDeadObjectIndex(Object))
      Bytes = std::max(Bytes, -Frame.getObjectOffset(Object));
  if (MF.getSubtarget().getRegisterInfo()->hasStackRealignment(MF))
    Bytes += Frame.getMaxAlign().value();
  if (!Layout.hasReservedCallFrame(MF))
    Bytes += alignTo(Frame.getMaxCallFrameSize(), Layout.getStackAlign());
  return Bytes;
}

static StringRef calleeOf(const MachineInstr &Call) {
  // A call through memory has several operands for the address.
  if (Call.getDesc().mayLoad())
    return "";
  for (const MachineOperand &MO : Call.explicit_operands()) {
    if (MO.isGlobal())
      return MO.getGlobal()->getName();
    if (MO.isSymbol())
      return MO.getSymbolName();
  }
  return "";
}

SmallVector<std::string, 0> onsoc::findStackCalls(const MachineFunction &MF) {
  const TargetInstrInfo &TII = *MF.getSubtarget().getInstrInfo();
  SmallVector<std::string, 0> Callees;
  for (const MachineBasicBlock &MBB : MF) {
    unsigned Bytes = MBB.getCallFrameSize();
    for (const MachineInstr &MI : MBB) {
      if (TII.isFrameInstr(MI))
        Bytes = TII.isFrameSetup(MI) ? TII.getFrameTotalSize(MI) : 0;
      // A tail call may reuse the function's own arguments.
      if (MI.isCall() &&
          (Bytes || (MI.isReturn() && MF.getFrameInfo().getNumFixedObjects())))
        Callees.push_back(calleeOf(MI).str());
    }
  }
  for (const std::string &Callee : Callees)
    trace("find-stack-calls") << MF.getName() << " passes arguments to '"
                              << Callee << "' on the stack\n";
  return Callees;
}

StackFrame onsoc::measureFrame(const MachineFunction &MF) {
  StackFrame Result;
  Result.ArgumentBytes = MF.getFrameInfo().getMaxCallFrameSize();
  if (!MF.getFrameInfo().hasVarSizedObjects() &&
      !MF.getFrameInfo().hasOpaqueSPAdjustment())
    Result.Bytes = fixedBytesOf(MF);
  for (const MachineBasicBlock &MBB : MF)
    for (const MachineInstr &MI : MBB.instrs())
      if (MI.isCall(MachineInstr::IgnoreBundle) &&
          !is_contained(Result.Callees, calleeOf(MI)))
        Result.Callees.push_back(calleeOf(MI).str());
  trace("measure-frame") << MF.getName() << " needs "
                         << (Result.Bytes ? std::to_string(*Result.Bytes)
                                          : "a dynamic number of")
                         << " bytes of stack\n";
  return Result;
}
