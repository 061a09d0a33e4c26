//===- SpillWebs.cpp - Spilled values and their lives ---------------------===//

#include "llvm_pass/Machine/SpillWebs.h"
#include "llvm/ADT/IntEqClasses.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/CodeGen/LiveRegUnits.h"
#include "llvm/CodeGen/MachineFrameInfo.h"
#include "llvm/CodeGen/TargetSubtargetInfo.h"

using namespace llvm;
using namespace onsoc;

using Access = SpillWebs::Access;

static SmallSetVector<int, 1> spillSlotsOf(const MachineInstr &MI) {
  SmallSetVector<int, 1> Slots;
  for (const MachineOperand &MO : MI.operands())
    if (MO.isFI() && MO.getIndex() >= 0 &&
        MI.getMF()->getFrameInfo().isSpillSlotObjectIndex(MO.getIndex()))
      Slots.insert(MO.getIndex());
  return Slots;
}

static SmallVector<Access> accessesIn(MachineBasicBlock &MBB,
                                      const TargetHooks &T) {
  LiveRegUnits Live(*MBB.getParent()->getSubtarget().getRegisterInfo());
  for (const MachineBasicBlock *Successor : MBB.successors())
    Live.addLiveIns(*Successor);
  SmallVector<Access> Accesses;
  for (MachineInstr &MI : reverse(MBB)) {
    if (MI.isDebugInstr())
      continue;
    Live.stepBackward(MI);
    for (const int Slot : spillSlotsOf(MI))
      Accesses.push_back(SpillAccess::of(MI, Slot, Live, T));
  }
  std::reverse(Accesses.begin(), Accesses.end());
  return Accesses;
}

namespace {

struct Block {
  SmallVector<Access> Accesses;
  unsigned Begin = 0, End = 0;
  /// By slot.
  BitVector LiveIn, LiveOut;
};

/// A range of one block in which a slot holds one value.
struct Segment {
  unsigned Begin, End;
  SmallVector<Access, 2> Accesses;
};

} // namespace

static void findLiveSlots(const MachineFunction &MF,
                          MutableArrayRef<Block> Blocks) {
  for (Block &B : Blocks)
    B.LiveIn = B.LiveOut = BitVector(MF.getFrameInfo().getObjectIndexEnd());
  for (bool Changed = true; std::exchange(Changed, false);)
    for (const MachineBasicBlock &MBB : reverse(MF)) {
      Block &B = Blocks[MBB.getNumber()];
      for (const MachineBasicBlock *Successor : MBB.successors())
        B.LiveOut |= Blocks[Successor->getNumber()].LiveIn;
      BitVector Live = B.LiveOut;
      for (const Access &A : reverse(B.Accesses))
        Live[A.Slot] = A.Reads;
      Changed |= Live != B.LiveIn;
      B.LiveIn = std::move(Live);
    }
}

SpillWebs::SpillWebs(MachineFunction &MF, const TargetHooks &T) {
  SmallVector<Block, 0> Blocks(MF.getNumBlockIDs());
  for (MachineBasicBlock &MBB : MF) {
    Block &B = Blocks[MBB.getNumber()];
    B.Begin = Positions.size();
    for (MachineInstr &MI :
         instructionsWithoutDebug(MBB.begin(), MBB.end(), false))
      Positions.try_emplace(&MI, Positions.size());
    B.Accesses = accessesIn(MBB, T);
    B.End = Positions.size();
  }
  findLiveSlots(MF, Blocks);

  // For each block and slot, the first and the last of its segments.
  SmallVector<Segment, 0> Segments;
  SmallVector<DenseMap<int, unsigned>, 0> First(Blocks.size()),
      Last(Blocks.size());
  for (auto [Number, B] : enumerate(Blocks)) {
    auto Open = [&, &Current = Last[Number]](int Slot, unsigned Position) {
      Segments.push_back({Position, Position, {}});
      return Current[Slot] = Segments.size() - 1;
    };
    for (unsigned Slot : B.LiveIn.set_bits())
      First[Number][Slot] = Open(Slot, B.Begin);
    for (const Access &A : B.Accesses) {
      const unsigned Position = positionOf(*A.MI);
      Segment &S =
          Segments[A.Reads ? Last[Number].at(A.Slot) : Open(A.Slot, Position)];
      S.End = Position + 1;
      S.Accesses.push_back(A);
    }
    for (unsigned Slot : B.LiveOut.set_bits())
      Segments[Last[Number].at(Slot)].End = B.End;
  }

  IntEqClasses Classes(Segments.size());
  for (const MachineBasicBlock &MBB : MF)
    for (const MachineBasicBlock *Successor : MBB.successors())
      for (auto [Slot, Number] : First[Successor->getNumber()])
        Classes.join(Last[MBB.getNumber()].at(Slot), Number);
  // An instruction has one web, however many slots it touches.
  DenseMap<const MachineInstr *, unsigned> Owners;
  for (auto [Number, S] : enumerate(Segments))
    for (const Access &A : S.Accesses)
      Classes.join(Owners.try_emplace(A.MI, Number).first->second, Number);
  Classes.compress();

  Webs.assign(Classes.getNumClasses(), {{}, BitVector(positions())});
  for (auto [Number, S] : enumerate(Segments)) {
    Web &W = Webs[Classes[Number]];
    W.Live.set(S.Begin, S.End);
    W.Accesses.append(S.Accesses);
    for (const Access &A : S.Accesses)
      WebNumbers[A.MI] = Classes[Number];
  }
}

std::optional<unsigned> SpillWebs::webOf(const MachineInstr &MI) const {
  auto Found = WebNumbers.find(&MI);
  return Found == WebNumbers.end() ? std::nullopt
                                   : std::optional(Found->second);
}
