//===- PlanRegisters.cpp - Spend the register budget ----------------------===//
//
// The registers that the code around a loop leaves free go to four things:
// blocks in flight, what the loop carries, round keys, and workspace. More
// blocks hide more latency and share the work of unpacking or deriving a key,
// or of reducing a hash, but leave room for fewer keys.
//
//===----------------------------------------------------------------------===//

#include "runtime/aes_onsoc/generator/Passes.h"
#include "runtime/aes_onsoc/generator/Transforms/Bitslice.h"
#include "runtime/aes_onsoc/generator/Transforms/LoopShape.h"
#include "runtime/aes_onsoc/generator/Transforms/SlicedSBox.h"

#include "llvm/Support/FormatVariadic.h"

namespace onsoc::aes {
#define GEN_PASS_DEF_PLANREGISTERS
#include "Passes.h.inc"
} // namespace onsoc::aes

using namespace mlir;
using namespace onsoc::aes;

namespace {

/// Costs, in units of one AES instruction, fitted to a Zen 3.
constexpr double BatchCost = 8, UnpackCost = 1.5, DeriveCost = 4,
                 TweakCost = 1.5;

constexpr unsigned FewestKeys = 11, MostKeys = 15;

struct Plan {
  unsigned Vectors = 1;
  unsigned Kept = 0;
  unsigned Held = 0, Pairs = 0;
};

/// The registers of the window over a schedule of \p Keys round keys.
unsigned windowRegisters(unsigned Keys) { return Keys == FewestKeys ? 1 : 2; }

unsigned keyRegisters(unsigned Keys, const Plan &P) {
  return P.Held - P.Pairs + (P.Held != Keys ? windowRegisters(Keys) : 0);
}

Plan placementOf(ScheduleOp Schedule) {
  return {1, 0, Schedule.getHeld(), Schedule.getPairs()};
}

unsigned countKeys(ScheduleOp Schedule) {
  return Schedule ? Schedule.getNumRoundKeys().value_or(MostKeys) : 0;
}

/// Finds the cheapest use of the registers for one loop.
class Planner {
public:
  /// \p Schedule is null if the loop only hashes.
  Planner(const Backend &Target, LoopShape Shape, ScheduleOp Schedule,
          bool Hashes, unsigned Budget)
      : Target(Target), Kind(Shape.Kind),
        Inverse(Schedule && Shape.Rounds.getOrder() == KeyOrder::Descending),
        Rolled(Schedule && Schedule.getRolled()), Hashes(Hashes),
        Keys(countKeys(Schedule)), Budget(Budget) {}

  /// For a schedule whose round keys an earlier loop has placed.
  void keepKeysOf(ScheduleOp Schedule) { Placed = placementOf(Schedule); }

  /// The cheapest that fits, with \p Vectors in flight unless that is zero.
  std::optional<Plan> choose(unsigned Vectors) const {
    std::optional<Plan> Best;
    for (const Plan &Candidate : candidates(Vectors))
      if (fits(Candidate) && (!Best || cost(Candidate) < cost(*Best)))
        Best = Candidate;
    return Best;
  }

  std::string explain(const Plan &P) const {
    unsigned Blocks = P.Vectors * (Kind == Chain::Serial ? 1 : Target.Lanes);
    std::string Cipher = Rolled ? "any key"
                         : Keys ? "AES-" + std::to_string(32 * (Keys - 7))
                                : "hash";
    std::string Derived = Rolled ? "all" : std::to_string(Keys - P.Held);
    return llvm::formatv("{}: {} block{} in flight; "
                         "round keys: {} resident, {} packed, {} derived; "
                         "registers: {} data + {} carried + {} keys + "
                         "{} workspace of {}",
                         Cipher, Blocks, Blocks == 1 ? "" : "s",
                         P.Held - 2 * P.Pairs, 2 * P.Pairs, Derived,
                         dataRegisters(P),
                         carriedRegisters(P) + hashRegisters(P),
                         keyRegisters(Keys, P), workspace(P), Budget);
  }

private:
  /// The temporary registers of a tweak update, or of a key-schedule step.
  static constexpr unsigned Temporaries = 2;
  /// Those of a hash: three sums, a block, and a partial product.
  static constexpr unsigned HashTemporaries = 5;

  SmallVector<Plan> candidates(unsigned Wanted) const {
    SmallVector<unsigned> Counts;
    if (Kind == Chain::Serial || (Hashes && !Target.hasCarrylessMultiply()))
      Counts = {1};
    else if (Wanted)
      Counts = {Wanted};
    else // Powers of two leave no remainder in a disk sector.
      for (unsigned Vectors = 1; Vectors <= Target.MaxVectors; Vectors *= 2)
        Counts.push_back(Vectors);
    llvm::erase_if(Counts, [&](unsigned Vectors) {
      return Vectors > MaxBatchSize / (Target.Lanes * BlockSize);
    });

    SmallVector<Plan> Plans;
    for (unsigned Vectors : Counts)
      for (unsigned Kept : llvm::seq(Kind == Chain::Tweak ? Vectors : 1)) {
        for (unsigned Held = 0; Held <= (Rolled ? 0 : Keys); ++Held)
          Plans.push_back({Vectors, Kept, Held, 0});
        if (Target.canPackKeys() && !Rolled)
          for (unsigned Pairs = 1; Pairs <= Keys / 2; ++Pairs)
            Plans.push_back({Vectors, Kept, Keys, Pairs});
      }
    return Plans;
  }

  bool derives(const Plan &P) const { return P.Held != Keys; }

  /// With no rounds, each register of blocks only passes through the workspace.
  unsigned dataRegisters(const Plan &P) const { return Keys ? P.Vectors : 0; }

  /// The digests, the powers of the key, the sums of their halves, and the key
  /// itself if it is not a power.
  unsigned hashRegisters(const Plan &P) const {
    unsigned Sums = !Keys && Target.hashesByKaratsuba() ? P.Vectors / 2 : 0;
    unsigned Digests = !Keys && Target.reducesByShifts() ? 2 : 1;
    return Hashes ? Digests + P.Vectors + Sums + (Target.Lanes > 1) : 0;
  }

  unsigned carriedRegisters(const Plan &P) const {
    switch (Kind) {
    case Chain::None:
    case Chain::Serial:
      return 0;
    case Chain::Counter:
    case Chain::PreviousInput:
      return 1;
    case Chain::Tweak:
      return 1 + P.Kept +
             (Target.canJumpTweaks()
                  ? llvm::divideCeil(P.Vectors, TweaksPerCarries)
                  : 0);
    }
    llvm_unreachable("every chain is handled");
  }

  unsigned workspace(const Plan &P) const {
    return std::max(cipherWorkspace(P), Hashes ? HashTemporaries : 0);
  }

  unsigned cipherWorkspace(const Plan &P) const {
    // The window is rewound afterwards, and so needs no copy.
    if (Keys && Target.isCramped() && P.Vectors == SlicedBlocks)
      return CrampedTemporaries;
    if (derives(P))
      return windowRegisters(Keys) +
             std::max(Temporaries, Target.RoundTemporaries) + Inverse;
    // Tweaks that are computed again from their neighbours pass through one.
    if (Kind == Chain::Tweak && !Target.canJumpTweaks() &&
        P.Kept + 1 < P.Vectors)
      return 1 + Temporaries;
    // A tweak that is kept leaves its register to the next one.
    if (Kind == Chain::Tweak)
      return P.Kept ? 1 : Temporaries;
    return P.Pairs ? Temporaries : 1;
  }

  bool fits(const Plan &P) const {
    if (Placed && (P.Held != Placed->Held || P.Pairs != Placed->Pairs))
      return false;
    unsigned InLoop = dataRegisters(P) + carriedRegisters(P) +
                      hashRegisters(P) + workspace(P);
    // The initial loop-carried value is live during key expansion.
    unsigned BeforeLoop = 1 + windowRegisters(Keys) + Temporaries;
    return keyRegisters(Keys, P) + std::max(InLoop, BeforeLoop) <= Budget;
  }

  /// The cost for each register of blocks, not counting the AES rounds.
  double cost(const Plan &P) const {
    double Batch =
        BatchCost + UnpackCost * 2 * P.Pairs + DeriveCost * (Keys - P.Held);
    if (Kind == Chain::Tweak)
      Batch += TweakCost * (P.Vectors - 1 - P.Kept);
    return Batch / P.Vectors;
  }

  const Backend &Target;
  Chain Kind;
  bool Inverse, Rolled, Hashes;
  unsigned Keys, Budget;
  std::optional<Plan> Placed;
};

/// Whether \p Earlier, which dominates \p Loop, is still needed after it.
bool outlives(Value Earlier, Operation *Loop) {
  for (Operation *At = Loop;; At = At->getParentOp()) {
    Block *Around = At->getBlock();
    bool IsHome = Around == Earlier.getParentBlock();
    bool Repeats = !IsHome && isa<LoopLikeOpInterface>(At->getParentOp());
    for (Operation *User : Earlier.getUsers())
      if (Operation *Peer = Around->findAncestorOpInBlock(*User))
        if (Repeats || At->isBeforeInBlock(Peer))
          return true;
    if (IsHome)
      return false;
  }
}

/// The registers that the code around \p Loop keeps, beyond the loop's own.
unsigned countReserved(ForBlocksOp Loop, ScheduleOp Own) {
  unsigned Reserved = 0;
  auto Count = [&](Value Earlier) {
    auto Schedule = Earlier.getDefiningOp<ScheduleOp>();
    if (Schedule && Schedule != Own && outlives(Earlier, Loop))
      Reserved += keyRegisters(countKeys(Schedule), placementOf(Schedule));
    else if (isa<SecretType>(Earlier.getType()) && Earlier != Loop.getHashKey())
      Reserved += outlives(Earlier, Loop);
  };
  for (Operation *At = Loop; !isa<func::FuncOp>(At); At = At->getParentOp()) {
    llvm::for_each(At->getBlock()->getArguments(), Count);
    for (Operation *Op = At->getPrevNode(); Op; Op = Op->getPrevNode())
      llvm::for_each(Op->getResults(), Count);
  }
  return Reserved;
}

struct PlanRegisters : onsoc::aes::impl::PlanRegistersBase<PlanRegisters> {
  using Base::Base;

  void runOnOperation() override {
    const Backend *Target = getBackend(getOperation());
    if (!Target)
      return signalPassFailure();
    // A schedule that no loop uses holds nothing.
    for (ScheduleOp Schedule : collect<ScheduleOp>(getOperation()))
      Schedule.setRolled(!Target->hasAes() || !Schedule.getNumRoundKeys());
    // A loop that only hashes gets the registers that the round keys leave.
    for (bool OnlyHashes : {false, true})
      for (ForBlocksOp Loop : collect<ForBlocksOp>(getOperation()))
        if (Loop.getBody().getOps<RoundsOp>().empty() == OnlyHashes &&
            failed(planLoop(*Target, Loop)))
          return signalPassFailure();
  }

  LogicalResult planLoop(const Backend &Target, ForBlocksOp Loop) {
    LoopShape Shape = LoopShape::of(Loop);
    auto Schedule = Shape.Rounds
                        ? Shape.Rounds.getSchedule().getDefiningOp<ScheduleOp>()
                        : ScheduleOp();
    bool Hashes = static_cast<bool>(Loop.getDigest());
    if (!Schedule && !(Hashes && Loop.getBody().getOps<RoundsOp>().empty()))
      return Loop.emitOpError("needs one aes.rounds, of a known schedule");

    unsigned Reserved =
        std::min(countReserved(Loop, Schedule), Target.Registers);
    Planner Plans(Target, Shape, Schedule, Hashes, Target.Registers - Reserved);
    if (Schedule && !Planned.insert(Schedule).second)
      Plans.keepKeysOf(Schedule);
    std::optional<Plan> Chosen = Plans.choose(Vectors);
    if (!Chosen)
      Chosen = Plans.choose(0);
    if (!Chosen)
      return Loop.emitOpError("does not fit in the registers");
    Loop.setVectors(Chosen->Vectors);
    Loop.setKept(Chosen->Kept);
    if (Schedule) {
      Schedule.setHeld(Chosen->Held);
      Schedule.setPairs(Chosen->Pairs);
    }
    if (Explain)
      emitRemark(Loop.getLoc())
          << Loop->getParentOfType<func::FuncOp>().getName() << ", "
          << Plans.explain(*Chosen);
    return success();
  }

  DenseSet<Operation *> Planned;
};

} // namespace
