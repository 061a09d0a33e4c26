//===- NarrowSpills.cpp - Wide spills of narrow values --------------------===//

#include "llvm_pass/Machine/NarrowSpills.h"
#include "llvm_pass/Machine/SpillWebs.h"
#include "llvm_pass/Target/TargetHooks.h"
#include "llvm/CodeGen/MachineRegisterInfo.h"
#include "llvm/CodeGen/TargetInstrInfo.h"
#include "llvm/CodeGen/TargetSubtargetInfo.h"

using namespace llvm;
using namespace onsoc;

namespace {

/// A forward analysis. Everything is narrow until it is shown to be wide.
class WidthFinder {
public:
  WidthFinder(MachineFunction &MF, const TargetHooks &T,
              const SpillWebs &Spills)
      : MF(MF), TRI(*MF.getSubtarget().getRegisterInfo()), T(T), Spills(Spills),
        General(T.generalRegisters()), NarrowWebs(Spills.webs().size(), true) {}

  BitVector run();

private:
  /// One bit for each of General, set if its upper half may matter.
  using State = uint64_t;

  State bitsOf(Register R) const;
  void step(const MachineInstr &MI, State &Wide);

  MachineFunction &MF;
  const TargetRegisterInfo &TRI;
  const TargetHooks &T;
  const SpillWebs &Spills;
  const SmallVector<MCRegister, 32> General;
  BitVector NarrowWebs;
  mutable DenseMap<Register, State> Bits;
  bool Changed = false;
};

} // namespace

WidthFinder::State WidthFinder::bitsOf(Register R) const {
  const auto [Entry, IsNew] = Bits.try_emplace(R, 0);
  if (IsNew && R)
    for (auto [Index, Whole] : enumerate(General))
      if (TRI.regsOverlap(R, Whole))
        Entry->second |= State{1} << Index;
  return Entry->second;
}

void WidthFinder::step(const MachineInstr &MI, State &Wide) {
  if (MI.isMetaInstruction())
    return;
  const TargetInstrInfo &TII = *MF.getSubtarget().getInstrInfo();
  const std::optional<unsigned> Web = Spills.webOf(MI);
  int Slot = 0;
  if (Web && MI.mayStore() && NarrowWebs[*Web])
    if (const State Stored = bitsOf(TII.isStoreToStackSlot(MI, Slot));
        !Stored || Wide & Stored) {
      NarrowWebs.reset(*Web);
      Changed = true;
    }

  const State Source = MI.isCopy() ? bitsOf(MI.getOperand(1).getReg()) : 0;
  const bool MovesNarrowValue =
      Source ? !(Wide & Source)
             : Web && NarrowWebs[*Web] && TII.isLoadFromStackSlot(MI, Slot);
  if (MI.isCall())
    Wide = ~State{0};
  for (const MachineOperand &Def : MI.all_defs())
    Wide |= bitsOf(Def.getReg());
  if (MI.isIdentityCopy())
    return;
  // Nothing may rely on the upper half of a call's or assembly's narrow result.
  const bool IsOpaque = MI.isCall() || MI.isInlineAsm();
  for (const MachineOperand &Def : MI.all_defs()) {
    const MCRegister R = Def.getReg().asMCReg();
    if ((IsOpaque || !Def.isImplicit()) &&
        (T.clearsUpperHalf(R) ||
         (MovesNarrowValue && is_contained(General, R))))
      Wide &= ~bitsOf(R);
  }
}

BitVector WidthFinder::run() {
  SmallVector<State, 0> Entries(MF.getNumBlockIDs());
  State &AtEntry = Entries[MF.front().getNumber()] = ~State{0};
  for (const auto &Argument : MF.getRegInfo().liveins())
    if (T.clearsUpperHalf(Argument.first))
      AtEntry &= ~bitsOf(Argument.first);
  do {
    Changed = false;
    for (const MachineBasicBlock &MBB : MF) {
      State Wide = MBB.isEHPad() ? ~State{0} : Entries[MBB.getNumber()];
      for (const MachineInstr &MI : MBB)
        step(MI, Wide);
      for (const MachineBasicBlock *Successor : MBB.successors()) {
        State &Entry = Entries[Successor->getNumber()];
        Changed |= (Wide & ~Entry) != 0;
        Entry |= Wide;
      }
    }
  } while (Changed);
  return NarrowWebs;
}

BitVector onsoc::findNarrowWebs(MachineFunction &MF, const TargetHooks &T,
                                const SpillWebs &Spills) {
  return WidthFinder(MF, T, Spills).run();
}
