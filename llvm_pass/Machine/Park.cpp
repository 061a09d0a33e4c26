//===- Park.cpp - Spills into vector lanes --------------------------------===//
//
// The register allocator spills freely. Each web of spills that holds a secret
// then gets a lane of a vector register that is free throughout the web's live
// range. A vector is spilled only when none is free, so it may go to two
// general registers instead.
//
//===----------------------------------------------------------------------===//

#include "llvm_pass/Machine/NarrowSpills.h"
#include "llvm_pass/Machine/Passes.h"
#include "llvm_pass/Machine/RegisterSecrecy.h"
#include "llvm_pass/Machine/SpillWebs.h"
#include "llvm_pass/Target/TargetHooks.h"
#include "llvm_pass/Trace.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/CodeGen/LivePhysRegs.h"
#include "llvm/CodeGen/LiveRegUnits.h"
#include "llvm/CodeGen/MachineDominators.h"
#include "llvm/CodeGen/MachineFrameInfo.h"
#include "llvm/CodeGen/MachineLoopInfo.h"
#include "llvm/CodeGen/MachineRegisterInfo.h"
#include <cmath>

using namespace llvm;
using namespace onsoc;

using Access = SpillWebs::Access;

static constexpr unsigned LaneUnit = 4;
static constexpr unsigned LooseAttempts = 4;

namespace {

/// A web of secret spills, or one half of a web of vector spills.
struct SpilledValue {
  const SpillWebs::Web *Web;
  unsigned Bytes = 0, ValueOffset = 0;
  /// An estimate of how often it is spilled and reloaded.
  double Weight = 0;
  /// Its lane, once assigned: an index into Registers, and a byte offset.
  unsigned RegisterIndex = 0, Offset = 0;
  /// An earlier attempt had no lane left for it.
  bool WasLeftOut = false;
};

/// A register to park in. The bit vectors are indexed by instruction position.
struct ParkingRegister {
  MCRegister Register;
  /// Where it is live, written or used as scratch.
  BitVector Busy;
  /// For each LaneUnit bytes of it, where they hold a parked value.
  SmallVector<BitVector, 8> Units;
  /// The total weight of the values in its lowest lane.
  double LowWeight = 0;
  /// Whether every call to a subroutine leaves it alone.
  bool OutlastsCalls = true;
};

class LaneAllocator {
public:
  LaneAllocator(MachineFunction &MF, const SpillWebs &Spills,
                const ParkingArea &Area);

  /// Returns the first value for which there is no room, if any.
  const SpilledValue *assign(MutableArrayRef<SpilledValue> Values,
                             bool Tightly);
  /// Writes the moves for \p Values, which have been assigned.
  ParkingOutcome commit(ArrayRef<SpilledValue> Values,
                        const TargetHooks &T) const;
  /// Gives up \p Count of the registers that the function does not use yet.
  void leave(size_t Count);

private:
  void rewrite(const SpilledValue &V, const TargetHooks &T) const;
  bool reserveScratch(const SpilledValue &V);
  bool isFree(const ParkingRegister &P, unsigned Offset,
              const SpilledValue &V) const;
  bool place(SpilledValue &V, bool Tightly);

  const SpillWebs &Spills;
  const ParkingArea &Area;
  SmallVector<ParkingRegister, 0> Registers;
  /// The positions of the calls.
  BitVector Calls;
  DenseMap<const MachineInstr *, MCRegister> Scratch;
};

} // namespace

LaneAllocator::LaneAllocator(MachineFunction &MF, const SpillWebs &Spills,
                             const ParkingArea &Area)
    : Spills(Spills), Area(Area), Calls(Spills.positions()) {
  const BitVector Nowhere(Spills.positions());
  for (MCRegister R : Area.Registers)
    if (!MF.getRegInfo().isReserved(R))
      Registers.push_back(
          {R, Nowhere,
           SmallVector<BitVector, 8>(Area.RegisterBytes / LaneUnit, Nowhere)});

  LiveRegUnits Live(*MF.getSubtarget().getRegisterInfo());
  for (const MachineBasicBlock &MBB : MF) {
    // Not addLiveOuts(): the prologue will save any register that is used here.
    Live.clear();
    for (const MachineBasicBlock *Successor : MBB.successors())
      Live.addLiveIns(*Successor);
    for (const MachineInstr &MI : reverse(MBB)) {
      // Moves inserted by an earlier round have no position. They use only the
      // registers of the spill that they replace, and those of another class.
      if (!Spills.hasPosition(MI))
        continue;
      Calls[Spills.positionOf(MI)] = MI.isCall();
      LiveRegUnits Touched = Live;
      Touched.accumulate(MI);
      for (ParkingRegister &P : Registers)
        if (const bool IsSubroutineCall = subroutineCalledBy(MI);
            (MI.isCall() && !IsSubroutineCall) ||
            !Touched.available(P.Register)) {
          P.Busy.set(Spills.positionOf(MI));
          P.OutlastsCalls &= !IsSubroutineCall;
        }
      Live.stepBackward(MI);
    }
  }
}

void LaneAllocator::leave(size_t Count) {
  for (size_t Index = Registers.size(); Count && Index--;)
    if (Registers[Index].Busy.none()) {
      Registers.erase(Registers.begin() + Index);
      --Count;
    }
}

/// Takes from the far end, so that the scratch is mostly the same register, and
/// spares those in which a value can outlast a call.
bool LaneAllocator::reserveScratch(const SpilledValue &V) {
  return all_of(V.Web->Accesses, [&](const Access &A) {
    const unsigned Position = Spills.positionOf(*A.MI);
    for (const bool Outlasting : {false, true})
      for (ParkingRegister &P : reverse(Registers))
        if (P.OutlastsCalls == Outlasting && !P.Busy[Position]) {
          P.Busy.set(Position);
          Scratch[A.MI] = P.Register;
          return true;
        }
    return false;
  });
}

bool LaneAllocator::isFree(const ParkingRegister &P, unsigned Offset,
                           const SpilledValue &V) const {
  return none_of(
      ArrayRef(P.Units).slice(Offset / LaneUnit, V.Bytes / LaneUnit),
      [&](const BitVector &Unit) { return Unit.anyCommon(V.Web->Live); });
}

/// A value alone in the lowest lane of a register is the cheapest to move. So
/// prefer lowest lanes, then the registers whose lowest lane has least weight.
bool LaneAllocator::place(SpilledValue &V, bool Tightly) {
  std::optional<std::pair<unsigned, double>> Best;
  for (auto [Index, P] : enumerate(Registers)) {
    if (P.Busy.anyCommon(V.Web->Live))
      continue;
    unsigned Offset = 0;
    while (Offset < Area.RegisterBytes && !isFree(P, Offset, V))
      Offset += V.Bytes;
    if (Offset >= Area.RegisterBytes)
      continue;
    const std::pair<unsigned, double> Cost(Offset ? 1 + Offset / 16 : 0,
                                           Offset ? P.LowWeight : 0);
    if (!Best || Cost < *Best) {
      Best = Cost;
      V.RegisterIndex = Index;
      V.Offset = Offset;
    }
    if (Tightly || !Offset)
      break;
  }
  if (!Best)
    return false;
  ParkingRegister &P = Registers[V.RegisterIndex];
  for (BitVector &Unit :
       MutableArrayRef(P.Units).slice(V.Offset / LaneUnit, V.Bytes / LaneUnit))
    Unit |= V.Web->Live;
  if (!V.Offset)
    P.LowWeight += V.Weight;
  return true;
}

/// Assigns in order of weight. \p Tightly trades speed for room: wide values go
/// first, and the rest by the start of their live ranges, which wastes least.
const SpilledValue *LaneAllocator::assign(MutableArrayRef<SpilledValue> Values,
                                          bool Tightly) {
  sort(Values, [&](const SpilledValue &A, const SpilledValue &B) {
    if (!Tightly)
      return std::tuple(B.Weight, A.Web, A.ValueOffset) <
             std::tuple(A.Weight, B.Web, B.ValueOffset);
    return std::tuple(B.Bytes, A.Web->Live.find_first(), A.Web, A.ValueOffset) <
           std::tuple(A.Bytes, B.Web->Live.find_first(), B.Web, B.ValueOffset);
  });
  for (const SpilledValue &V : Values)
    if (Area.NeedsScratch && !reserveScratch(V))
      return &V;
  // Those with the least choice go first. What was left out is long-lived and
  // seldom used, so it is packed tightly.
  auto RankOf = [&](const SpilledValue &V) {
    if (V.Web->Live.anyCommon(Calls))
      return 0;
    return V.WasLeftOut && !Tightly ? 1 : 2;
  };
  const auto Ranks = map_to_vector(Values, RankOf);
  const SpilledValue *LeftOut = nullptr;
  for (const int Rank : {0, 1, 2})
    for (auto [V, Own] : zip_equal(Values, Ranks)) {
      if (Own != Rank || place(V, Tightly || V.WasLeftOut))
        continue;
      if (Tightly)
        return &V;
      V.WasLeftOut = true;
      LeftOut = LeftOut ? LeftOut : &V;
    }
  return LeftOut;
}

void LaneAllocator::rewrite(const SpilledValue &V, const TargetHooks &T) const {
  const ParkingRegister &P = Registers[V.RegisterIndex];
  const Access &First = V.Web->Accesses.front();
  const MachineFunction &MF = *First.MI->getMF();
  trace("park") << MF.getName() << " keeps " << V.Bytes << " bytes of %stack."
                << First.Slot << " at byte " << V.Offset << " of "
                << printReg(P.Register, MF.getSubtarget().getRegisterInfo())
                << '\n';
  for (const Access &A : V.Web->Accesses) {
    LaneMove Move{A.Value,
                  P.Register,
                  Scratch.lookup(A.MI),
                  V.Offset,
                  std::min(V.Bytes, std::max(A.Bytes, LaneUnit)),
                  V.ValueOffset,
                  0};
    for (auto [Index, Unit] : enumerate(P.Units))
      if (const unsigned Offset = Index * LaneUnit;
          (Offset < V.Offset || Offset >= V.Offset + V.Bytes) &&
          Unit[Spills.positionOf(*A.MI)])
        Move.OthersEnd = Offset + LaneUnit;
    const InsertionPoint At{*A.MI->getParent(), A.MI->getIterator()};
    if (A.Writes) {
      T.park(At, Move);
    } else {
      T.unpark(At, Move);
      T.extendLike(At, *A.MI);
    }
  }
}

/// Fills in the size, and says whether every access is a move that a lane
/// allows.
static bool measure(SpilledValue &V, const TargetHooks &T,
                    const MachineLoopInfo &Loops) {
  return all_of(V.Web->Accesses, [&](const Access &A) {
    const unsigned Bytes = A.Value ? T.laneBytes(A.Value, A.Bytes) : 0;
    V.Bytes = std::max(V.Bytes, Bytes);
    V.Weight += std::pow(8.0, Loops.getLoopDepth(A.MI->getParent()));
    return Bytes != 0;
  });
}

/// Erases the spills and reloads, and the slots that only they used.
static void vacateSlots(MachineFunction &MF, const SpillWebs &Spills,
                        ArrayRef<SpilledValue> Values) {
  DenseSet<int> Vacated;
  DenseSet<const SpillWebs::Web *> Parked;
  for (const SpilledValue &V : Values) {
    if (!Parked.insert(V.Web).second)
      continue;
    for (const Access &A : V.Web->Accesses) {
      Vacated.insert(A.Slot);
      A.MI->eraseFromParent();
    }
  }
  // A debugger would show stale bytes for a variable that has left its slot.
  for (MachineBasicBlock &MBB : MF)
    for (MachineInstr &MI : MBB)
      for (MachineOperand &MO : MI.operands())
        if (MI.isDebugInstr() && MO.isFI() && Vacated.contains(MO.getIndex()))
          MO.ChangeToRegister(Register(), /*isDef=*/false);
  for (const SpillWebs::Web &W : Spills.webs())
    if (!Parked.contains(&W))
      for (const Access &A : W.Accesses)
        Vacated.erase(A.Slot);
  for (int Slot : Vacated)
    MF.getFrameInfo().RemoveStackObject(Slot);
}

ParkingOutcome LaneAllocator::commit(ArrayRef<SpilledValue> Values,
                                     const TargetHooks &T) const {
  DenseSet<unsigned> Used;
  DenseSet<std::pair<unsigned, unsigned>> Units;
  for (const SpilledValue &V : Values) {
    rewrite(V, T);
    Used.insert(V.RegisterIndex);
    for (unsigned Done = 0; Done < V.Bytes; Done += LaneUnit)
      Units.insert({V.RegisterIndex, V.Offset + Done});
  }
  return {true, {}, Units.size() * LaneUnit, Used.size()};
}

static ParkingOutcome overflowAt(const SpilledValue &V) {
  // A spill has no line of its own.
  const MachineInstr *MI = V.Web->Accesses.front().MI;
  while (!MI->getDebugLoc() && MI->getPrevNode())
    MI = MI->getPrevNode();
  return {false, MI->getDebugLoc()};
}

/// Finds lanes for \p Values in the first of \p Areas that has room, and writes
/// the moves.
static ParkingOutcome parkValues(MachineFunction &MF, const TargetHooks &T,
                                 const SpillWebs &Spills,
                                 MutableArrayRef<SpilledValue> Values,
                                 ArrayRef<ParkingArea> Areas,
                                 unsigned CallersBytes = 0) {
  if (Values.empty())
    return {};
  ParkingOutcome Failure = overflowAt(Values.front());
  for (const ParkingArea &Area : Areas) {
    const LaneAllocator Empty(MF, Spills, Area);
    // A caller needs a register or two more, as it cannot fill every lane.
    size_t Left = CallersBytes
                      ? divideCeil(CallersBytes, Areas.back().RegisterBytes) + 1
                      : 0;
    Left = std::min(Left, Area.Registers.size());
    // In a smaller area a subroutine leaves all that is wanted, or moves on.
    const size_t Least = &Area == &Areas.back() ? 0 : Left;
    for (++Left; Left-- > Least;) {
      LaneAllocator Smaller = Empty;
      Smaller.leave(Left);
      for (SpilledValue &V : Values)
        V.WasLeftOut = false;
      if (LaneAllocator Loose = Smaller; !Loose.assign(Values, false))
        return Loose.commit(Values, T);
      LaneAllocator Chosen = Smaller;
      auto Tight = to_vector<0>(Values);
      if (const SpilledValue *LeftOut = Chosen.assign(Tight, true)) {
        trace("park") << MF.getName() << " has no lane for %stack."
                      << LeftOut->Web->Accesses.front().Slot << " in "
                      << Area.Registers.size() << " registers of "
                      << Area.RegisterBytes << " bytes\n";
        Failure = overflowAt(*LeftOut);
        continue;
      }
      // It fits. Each loose attempt, for faster code, learns from the last.
      for (unsigned Round = 0; Round < LooseAttempts; ++Round)
        if (LaneAllocator Loose = Smaller; !Loose.assign(Values, false))
          return Loose.commit(Values, T);
      return Chosen.commit(Tight, T);
    }
  }
  return Failure;
}

void onsoc::parkHottestSpills(MachineFunction &MF, const TargetHooks &T) {
  const SpillWebs Spills(MF, T);
  MachineDominatorTree Dominators(MF);
  const MachineLoopInfo Loops(Dominators);
  SmallVector<SpilledValue, 0> Values;
  for (const SpillWebs::Web &Web : Spills.webs())
    if (SpilledValue V{&Web}; measure(V, T, Loops)) {
      // A long life keeps others out of the lane.
      V.Weight /= std::sqrt(Web.Live.count());
      Values.push_back(V);
    }
  const SmallVector<ParkingArea, 2> Areas = T.parkingAreas();
  LaneAllocator Lanes(MF, Spills,
                      *find_if(reverse(Areas), [](const ParkingArea &Area) {
                        return !Area.NeedsScratch;
                      }));
  Lanes.assign(Values, /*Tightly=*/false);
  erase_if(Values, std::mem_fn(&SpilledValue::WasLeftOut));
  Lanes.commit(Values, T);
  vacateSlots(MF, Spills, Values);
  fullyRecomputeLiveIns(to_vector(make_pointer_range(reverse(MF))));
}

ParkingOutcome onsoc::parkSecrets(MachineFunction &MF, const TargetHooks &T,
                                  const Secrecy &S, unsigned CallersBytes) {
  const SpillWebs Spills(MF, T);
  if (Spills.webs().empty())
    return {};
  const RegisterSecrecy Secrets(MF, T, S, &Spills);
  const BitVector Narrow = findNarrowWebs(MF, T, Spills);
  MachineDominatorTree Dominators(MF);
  const MachineLoopInfo Loops(Dominators);

  SmallVector<SpilledValue, 0> Scalars, Halves;
  ParkingArea General{};
  for (auto [Number, Web] : enumerate(Spills.webs())) {
    if (!Secrets.isSecretWeb(Number))
      continue;
    if (SpilledValue V{&Web}; measure(V, T, Loops)) {
      if (Narrow[Number])
        V.Bytes = LaneUnit;
      Scalars.push_back(V);
      continue;
    }
    for (const Access &A : Web.Accesses) {
      General =
          A.Value && A.Bytes == 16 ? T.areaForVector(A.Value) : ParkingArea{};
      if (General.Registers.empty())
        return overflowAt({&Web});
    }
    Halves.append({{&Web, 8, 0}, {&Web, 8, 8}});
  }

  ParkingOutcome Outcome =
      parkValues(MF, T, Spills, Scalars, T.parkingAreas(), CallersBytes);
  if (!Outcome.Fits)
    return Outcome;
  if (ParkingOutcome ForVectors = parkValues(MF, T, Spills, Halves, General);
      !ForVectors.Fits)
    return ForVectors;
  Scalars.append(Halves);
  vacateSlots(MF, Spills, Scalars);
  fullyRecomputeLiveIns(to_vector(make_pointer_range(reverse(MF))));
  return Outcome;
}
