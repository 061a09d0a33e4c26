//===- Park.cpp - Spills into vector lanes --------------------------------===//
//
// The allocator spills as it likes. Each web of spills that holds a secret is
// then given a lane of a vector register that is idle for the web's whole life.
// A spilled vector finds none idle, and may go to two general registers
// instead.
//
//===----------------------------------------------------------------------===//

#include "llvm_pass/Machine/Passes.h"
#include "llvm_pass/Machine/RegisterSecrecy.h"
#include "llvm_pass/Machine/SpillWebs.h"
#include "llvm_pass/Target/TargetHooks.h"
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

namespace {

/// A secret web, or one half of a web of vectors.
struct Guest {
  const SpillWebs::Web *Web;
  unsigned Bytes = 0, ValueOffset = 0;
  /// An estimate of how often it is spilled and reloaded.
  double Traffic = 0;
  /// Its lane, once it has one.
  unsigned Host = 0, Offset = 0;
};

/// Its bit vectors go by position.
struct Host {
  MCRegister Register;
  /// Where it is live, written or used as scratch.
  BitVector Busy;
  /// For each unit of it, where a guest is there.
  SmallVector<BitVector, 8> Units;
  /// The traffic of the guests in its lowest lane.
  double LowTraffic = 0;
};

class Lot {
public:
  Lot(MachineFunction &MF, const SpillWebs &Spills, const ParkingArea &Area);

  /// Returns the first guest for which there is no room, if any.
  const Guest *admit(MutableArrayRef<Guest> Guests, bool Tightly);
  void rewrite(const Guest &G, const TargetHooks &T) const;

private:
  bool reserveScratch(const Guest &G);
  bool isFree(const Host &H, unsigned Offset, const Guest &G) const;
  bool place(Guest &G, bool Tightly);

  const SpillWebs &Spills;
  const ParkingArea &Area;
  SmallVector<Host, 0> Hosts;
  DenseMap<const MachineInstr *, MCRegister> Scratch;
};

} // namespace

Lot::Lot(MachineFunction &MF, const SpillWebs &Spills, const ParkingArea &Area)
    : Spills(Spills), Area(Area) {
  const BitVector Nowhere(Spills.positions());
  for (MCRegister R : Area.Registers)
    if (!MF.getRegInfo().isReserved(R))
      Hosts.push_back(
          {R, Nowhere,
           SmallVector<BitVector, 8>(Area.RegisterBytes / LaneUnit, Nowhere)});

  LiveRegUnits Live(*MF.getSubtarget().getRegisterInfo());
  for (const MachineBasicBlock &MBB : MF) {
    // Not addLiveOuts(): the prologue will save any register that is used here.
    Live.clear();
    for (const MachineBasicBlock *Successor : MBB.successors())
      Live.addLiveIns(*Successor);
    for (const MachineInstr &MI : reverse(MBB)) {
      // The moves of other guests have no position. They use only what the
      // spill that they stand beside uses, and registers of the other kind.
      if (!Spills.hasPosition(MI))
        continue;
      LiveRegUnits Touched = Live;
      Touched.accumulate(MI);
      for (Host &H : Hosts)
        if (MI.isCall() || !Touched.available(H.Register))
          H.Busy.set(Spills.positionOf(MI));
      Live.stepBackward(MI);
    }
  }
}

/// Takes from the far end, so that the scratch is mostly the same register.
bool Lot::reserveScratch(const Guest &G) {
  return all_of(G.Web->Accesses, [&](const Access &A) {
    const unsigned Position = Spills.positionOf(*A.MI);
    for (Host &H : reverse(Hosts))
      if (!H.Busy[Position]) {
        H.Busy.set(Position);
        Scratch[A.MI] = H.Register;
        return true;
      }
    return false;
  });
}

bool Lot::isFree(const Host &H, unsigned Offset, const Guest &G) const {
  return none_of(
      ArrayRef(H.Units).slice(Offset / LaneUnit, G.Bytes / LaneUnit),
      [&](const BitVector &Unit) { return Unit.anyCommon(G.Web->Live); });
}

/// A guest alone in the lowest lane of a register is the cheapest to move. So
/// lowest lanes go first, and then the registers whose lowest lane is quietest.
bool Lot::place(Guest &G, bool Tightly) {
  std::optional<std::pair<unsigned, double>> Best;
  for (auto [Index, H] : enumerate(Hosts)) {
    if (H.Busy.anyCommon(G.Web->Live))
      continue;
    unsigned Offset = 0;
    while (Offset < Area.RegisterBytes && !isFree(H, Offset, G))
      Offset += G.Bytes;
    if (Offset >= Area.RegisterBytes)
      continue;
    const std::pair<unsigned, double> Cost(Offset ? 1 + Offset / 16 : 0,
                                           Offset ? H.LowTraffic : 0);
    if (!Best || Cost < *Best) {
      Best = Cost;
      G.Host = Index;
      G.Offset = Offset;
    }
    if (Tightly || !Offset)
      break;
  }
  if (!Best)
    return false;
  Host &H = Hosts[G.Host];
  for (BitVector &Unit :
       MutableArrayRef(H.Units).slice(G.Offset / LaneUnit, G.Bytes / LaneUnit))
    Unit |= G.Web->Live;
  if (!G.Offset)
    H.LowTraffic += G.Traffic;
  return true;
}

/// The busiest guests choose first. \p Tightly gives up speed for room: the
/// wide ones go first and the rest in the order of their births, which wastes
/// least.
const Guest *Lot::admit(MutableArrayRef<Guest> Guests, bool Tightly) {
  sort(Guests, [&](const Guest &A, const Guest &B) {
    if (!Tightly)
      return std::tuple(B.Traffic, A.Web, A.ValueOffset) <
             std::tuple(A.Traffic, B.Web, B.ValueOffset);
    return std::tuple(B.Bytes, A.Web->Live.find_first(), A.Web, A.ValueOffset) <
           std::tuple(A.Bytes, B.Web->Live.find_first(), B.Web, B.ValueOffset);
  });
  for (const Guest &G : Guests)
    if (Area.NeedsScratch && !reserveScratch(G))
      return &G;
  for (Guest &G : Guests)
    if (!place(G, Tightly))
      return &G;
  return nullptr;
}

void Lot::rewrite(const Guest &G, const TargetHooks &T) const {
  const Host &H = Hosts[G.Host];
  for (const Access &A : G.Web->Accesses) {
    LaneMove Move{A.Value,
                  H.Register,
                  Scratch.lookup(A.MI),
                  G.Offset,
                  std::min(G.Bytes, std::max(A.Bytes, LaneUnit)),
                  G.ValueOffset,
                  0};
    for (auto [Index, Unit] : enumerate(H.Units))
      if (const unsigned Offset = Index * LaneUnit;
          (Offset < G.Offset || Offset >= G.Offset + G.Bytes) &&
          Unit[Spills.positionOf(*A.MI)])
        Move.OthersEnd = Offset + LaneUnit;
    const InsertionPoint At{*A.MI->getParent(), A.MI->getIterator()};
    if (A.Writes)
      T.park(At, Move);
    else
      T.unpark(At, Move);
  }
}

/// Fills in the size, and says whether every access is a move that a lane
/// allows.
static bool measure(Guest &G, const TargetHooks &T,
                    const MachineLoopInfo &Loops) {
  return all_of(G.Web->Accesses, [&](const Access &A) {
    const unsigned Bytes = A.Value ? T.laneBytes(A.Value, A.Bytes) : 0;
    G.Bytes = std::max(G.Bytes, Bytes);
    G.Traffic += std::pow(8.0, Loops.getLoopDepth(A.MI->getParent()));
    return Bytes != 0;
  });
}

/// Erases the spills and reloads, and the slots that only they used.
static void vacateSlots(MachineFunction &MF, const SpillWebs &Spills,
                        ArrayRef<Guest> Guests) {
  DenseSet<int> Vacated;
  DenseSet<const SpillWebs::Web *> Parked;
  for (const Guest &G : Guests) {
    if (!Parked.insert(G.Web).second)
      continue;
    for (const Access &A : G.Web->Accesses) {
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

static ParkingOutcome summarise(ArrayRef<Guest> Guests) {
  DenseSet<unsigned> Hosts;
  DenseSet<std::pair<unsigned, unsigned>> Units;
  for (const Guest &G : Guests) {
    Hosts.insert(G.Host);
    for (unsigned Done = 0; Done < G.Bytes; Done += LaneUnit)
      Units.insert({G.Host, G.Offset + Done});
  }
  return {true, {}, Units.size() * LaneUnit, Hosts.size()};
}

static ParkingOutcome overflowAt(const Guest &G) {
  // A spill has no line of its own.
  const MachineInstr *MI = G.Web->Accesses.front().MI;
  while (!MI->getDebugLoc() && MI->getPrevNode())
    MI = MI->getPrevNode();
  return {false, MI->getDebugLoc()};
}

/// Finds lanes for \p Guests in the first of \p Areas that has room, and writes
/// the moves.
static ParkingOutcome accommodate(MachineFunction &MF, const TargetHooks &T,
                                  const SpillWebs &Spills,
                                  MutableArrayRef<Guest> Guests,
                                  ArrayRef<ParkingArea> Areas) {
  if (Guests.empty())
    return {};
  ParkingOutcome Failure = overflowAt(Guests.front());
  for (const ParkingArea &Area : Areas) {
    const Lot Empty(MF, Spills, Area);
    for (bool Tightly : {false, true}) {
      Lot Attempt = Empty;
      if (const Guest *LeftOut = Attempt.admit(Guests, Tightly)) {
        Failure = overflowAt(*LeftOut);
        continue;
      }
      for (const Guest &G : Guests)
        Attempt.rewrite(G, T);
      return summarise(Guests);
    }
  }
  return Failure;
}

ParkingOutcome onsoc::parkSecrets(MachineFunction &MF, const TargetHooks &T,
                                  const Secrecy &S) {
  const SpillWebs Spills(MF);
  if (Spills.webs().empty())
    return {};
  const RegisterSecrecy Secrets(MF, T, S, &Spills);
  MachineDominatorTree Dominators(MF);
  const MachineLoopInfo Loops(Dominators);

  SmallVector<Guest, 0> Scalars, Halves;
  ParkingArea General{};
  for (auto [Number, Web] : enumerate(Spills.webs())) {
    if (!Secrets.isSecretWeb(Number))
      continue;
    if (Guest G{&Web}; measure(G, T, Loops)) {
      Scalars.push_back(G);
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
      accommodate(MF, T, Spills, Scalars, T.parkingAreas());
  if (!Outcome.Fits)
    return Outcome;
  if (ParkingOutcome ForVectors = accommodate(MF, T, Spills, Halves, General);
      !ForVectors.Fits)
    return ForVectors;
  Scalars.append(Halves);
  vacateSlots(MF, Spills, Scalars);
  fullyRecomputeLiveIns(to_vector(make_pointer_range(reverse(MF))));
  return Outcome;
}
