//===- SpillAccess.cpp - What an instruction does to a slot ---------------===//
//
// What LLVM calls a load from a slot or a store to one need not be a move of a
// whole register: the allocator folds extensions and copies of sub-registers
// into them. Nor does the memory operand give the size, as a folded access has
// that of the spilled value.
//
//===----------------------------------------------------------------------===//

#include "llvm_pass/Machine/SpillAccess.h"
#include "llvm_pass/Target/TargetHooks.h"
#include "llvm/CodeGen/LiveRegUnits.h"
#include "llvm/CodeGen/MachineFrameInfo.h"
#include "llvm/CodeGen/TargetInstrInfo.h"
#include "llvm/CodeGen/TargetSubtargetInfo.h"

using namespace llvm;
using namespace onsoc;

/// The size of the operand by which \p MI names \p Value; 0 if not known.
static unsigned operandBytes(const MachineInstr &MI, Register Value) {
  const TargetSubtargetInfo &STI = MI.getMF()->getSubtarget();
  for (const MachineOperand &MO : MI.explicit_operands())
    if (MO.isReg() && MO.getReg() == Value)
      if (const TargetRegisterClass *Class =
              STI.getInstrInfo()->getRegClass(MI.getDesc(), MO.getOperandNo()))
        return STI.getRegisterInfo()->getSpillSize(*Class);
  return 0;
}

/// Of the value in \p Slot, which a larger one may share.
static uint64_t spilledBytes(const MachineInstr &MI, int Slot) {
  return MI.hasOneMemOperand() && MI.memoperands()[0]->getSize().hasValue()
             ? MI.memoperands()[0]->getSize().getValue().getKnownMinValue()
             : MI.getMF()->getFrameInfo().getObjectSize(Slot);
}

/// Whether \p MI, which LLVM does not call a spill, stores to all of \p Slot.
static bool fills(const MachineInstr &MI, int Slot) {
  return !MI.isInlineAsm() && MI.hasOneMemOperand() &&
         !MI.memoperands()[0]->getOffset() &&
         int64_t(spilledBytes(MI, Slot)) ==
             MI.getMF()->getFrameInfo().getObjectSize(Slot);
}

/// Whether a move can stand for \p Reload, of \p Bytes into \p Value.
static bool isMove(const MachineInstr &Reload, MCRegister Value, unsigned Bytes,
                   const LiveRegUnits &Before, const TargetHooks &T) {
  if (Bytes != operandBytes(Reload, Value))
    return T.canExtendLike(Reload);
  const MCRegister Whole = T.overwrittenWith(Value);
  return Whole == Value || Before.available(Whole);
}

SpillAccess SpillAccess::of(MachineInstr &MI, int Slot,
                            const LiveRegUnits &Before, const TargetHooks &T) {
  const SpillAccess Opaque{&MI, Slot, /*Reads=*/true, MI.mayStore(), {}, 0};
  const TargetInstrInfo &TII = *MI.getMF()->getSubtarget().getInstrInfo();
  if (MI.mayLoad() == MI.mayStore() || TII.isPredicated(MI))
    return Opaque;

  // These take no access at an offset. Only some targets give its size, and on
  // the others it is that of the register.
  int Unused = 0;
  TypeSize Stated = TypeSize::getZero();
  Register Value = T.unreportedSpill(MI);
  if (!Value)
    Value = MI.mayLoad() ? TII.isLoadFromStackSlot(MI, Unused, Stated)
                         : TII.isStoreToStackSlot(MI, Unused, Stated);
  if (!Value || Stated.isScalable())
    return {&MI, Slot, MI.mayLoad() || !fills(MI, Slot), MI.mayStore(), {}, 0};
  const unsigned Bytes =
      Stated.isZero() ? operandBytes(MI, Value) : Stated.getFixedValue();
  const bool IsMove = MI.mayLoad() ? isMove(MI, Value, Bytes, Before, T)
                                   : Bytes == spilledBytes(MI, Slot);
  if (!Bytes || !IsMove)
    return Opaque;
  return {&MI, Slot, MI.mayLoad(), MI.mayStore(), Value.asMCReg(), Bytes};
}
