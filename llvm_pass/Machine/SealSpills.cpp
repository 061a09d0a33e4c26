//===- SealSpills.cpp - Spills onto a sealed stack ------------------------===//
//
// The spill of a register that no routine takes, such as a mask or an x87 one,
// stays in the clear, as does a web with an access that is more than a move.
// The verifier then objects if it holds a secret.
//
//===----------------------------------------------------------------------===//

#include "llvm_pass/Machine/Passes.h"
#include "llvm_pass/Machine/SpillWebs.h"
#include "llvm_pass/Target/SealHooks.h"
#include "llvm/CodeGen/LiveIntervals.h"
#include "llvm/CodeGen/MachineFrameInfo.h"
#include "llvm/CodeGen/MachineRegisterInfo.h"
#include "llvm/CodeGen/TargetSubtargetInfo.h"
#include "llvm/IR/Module.h"

using namespace llvm;
using namespace onsoc;

using Access = SpillWebs::Access;

/// The allocator recomputes the set of reserved registers, so they are made
/// live throughout instead.
void onsoc::reserveSealRegisters(MachineFunction &MF, LiveIntervals &Intervals,
                                 const TargetHooks &T) {
  const SlotIndex Begin = Intervals.getMBBStartIdx(&MF.front()),
                  End = Intervals.getMBBEndIdx(&MF.back());
  for (const StringRef Name : T.sealing()->reservedRegisters())
    for (const MCRegUnit Unit :
         MF.getSubtarget().getRegisterInfo()->regunits(T.reg(Name))) {
      LiveRange &Live = Intervals.getRegUnit(Unit);
      Live.clear();
      Live.addSegment(
          {Begin, End,
           Live.getNextValue(Begin, Intervals.getVNInfoAllocator())});
    }
}

static void callRoutine(const Access &A, unsigned Offset, unsigned Bytes,
                        const TargetHooks &T) {
  MachineFunction &MF = *A.MI->getMF();
  const SealHooks &Hooks = *T.sealing();
  const SealRoutine Which{A.Writes ? SealRoutine::Store : SealRoutine::Load,
                          std::max(Bytes, abi::SealGranule),
                          /*IsAligned=*/true};
  MachineInstrBuilder Call(
      MF,
      Hooks.accessSlot({*A.MI->getParent(), A.MI->getIterator()}, T,
                       *MF.getFunction().getParent()->getFunction(Which.name()),
                       A.Slot, Offset));
  // Were two to share their tails, the verifier would not know the slot.
  Call.setMIFlag(MachineInstr::NoMerge);
  Call.addReg(T.reg(Hooks.registers().Address), RegState::Implicit)
      .addReg(T.reg(Hooks.registers().Value), RegState::Implicit);
  for (const StringRef Name : Hooks.reservedRegisters())
    Call.addReg(T.reg(Name), RegState::ImplicitDefine);
}

static void seal(const Access &A, const TargetHooks &T) {
  MachineFunction &MF = *A.MI->getMF();
  const SealHooks &Hooks = *T.sealing();
  const InsertionPoint At{*A.MI->getParent(), A.MI->getIterator()};
  if (const unsigned Bytes = T.laneBytes(A.Value, A.Bytes)) {
    const LaneMove Move{
        A.Value, T.reg(Hooks.registers().Value), {}, 0, Bytes, 0, 0};
    if (A.Writes)
      T.park(At, Move);
    callRoutine(A, 0, Bytes, T);
    if (!A.Writes)
      T.unpark(At, Move);
  } else {
    const VectorSpill Whole = *Hooks.vectorIn(A.Value, A.Bytes, T);
    for (const unsigned Part : seq(Whole.Parts)) {
      if (A.Writes)
        Hooks.movePart(At, T, Whole, Part, /*IsSpill=*/true);
      callRoutine(A, Part * Whole.PartBytes, Whole.PartBytes, T);
      if (!A.Writes)
        Hooks.movePart(At, T, Whole, Part, /*IsSpill=*/false);
    }
  }
  if (!A.Writes)
    T.extendLike(At, *A.MI);
  A.MI->eraseFromParent();

  MachineFrameInfo &Frame = MF.getFrameInfo();
  Frame.setObjectSize(A.Slot,
                      alignTo(Frame.getObjectSize(A.Slot), abi::SealGranule));
  Frame.setObjectAlignment(A.Slot, Align(abi::SealGranule));
  Frame.setHasCalls(true);
  Frame.setAdjustsStack(true);
}

void onsoc::sealSpills(MachineFunction &MF, const TargetHooks &T) {
  for (const StringRef Name : T.sealing()->reservedRegisters())
    MF.getRegInfo().reserveReg(T.reg(Name),
                               MF.getSubtarget().getRegisterInfo());
  parkHottestSpills(MF, T);
  const SpillWebs Spills(MF, T);
  for (const SpillWebs::Web &Web : Spills.webs())
    if (all_of(Web.Accesses, [&](const Access &A) {
          return A.Value && (T.laneBytes(A.Value, A.Bytes) ||
                             T.sealing()->vectorIn(A.Value, A.Bytes, T));
        }))
      for (const Access &A : Web.Accesses)
        seal(A, T);
}
