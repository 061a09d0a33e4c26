//===- PlanRegisters.cpp - Spend the register budget ----------------------===//
//
// A loop's registers go to four things: blocks in flight, the value that it
// carries, round keys, and workspace. More blocks hide more latency and share
// the work of unpacking or deriving a key, but leave room for fewer keys.
//
//===----------------------------------------------------------------------===//

#include "runtime/aes_onsoc/generator/Passes.h"
#include "runtime/aes_onsoc/generator/Transforms/LoopShape.h"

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

struct Plan {
  unsigned Vectors = 1;
  unsigned Kept = 0;
  unsigned Held = 0, Pairs = 0;
};

/// Finds the cheapest use of the registers for one loop.
class Planner {
public:
  Planner(const Backend &Target, const LoopShape &Shape, ScheduleOp Schedule)
      : Target(Target), Kind(Shape.Kind),
        Inverse(RoundsOp(Shape.Rounds).getOrder() == KeyOrder::Descending),
        Rolled(Schedule.getRolled()),
        Keys(Schedule.getNumRoundKeys().value_or(MostKeys)) {}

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
    std::string Cipher =
        Rolled ? "any key" : "AES-" + std::to_string(32 * (Keys - 7));
    std::string Derived = Rolled ? "all" : std::to_string(Keys - P.Held);
    return llvm::formatv("{}: {} block{} in flight; "
                         "round keys: {} resident, {} packed, {} derived; "
                         "registers: {} data + {} carried + {} keys + "
                         "{} workspace of {}",
                         Cipher, Blocks, Blocks == 1 ? "" : "s",
                         P.Held - 2 * P.Pairs, 2 * P.Pairs, Derived, P.Vectors,
                         carriedRegisters(P), keyRegisters(P), workspace(P),
                         Target.Registers);
  }

private:
  static constexpr unsigned FewestKeys = 11, MostKeys = 15;
  /// The temporary registers of a tweak update, or of a key-schedule step.
  static constexpr unsigned Temporaries = 2;

  SmallVector<Plan> candidates(unsigned Wanted) const {
    SmallVector<unsigned> Counts;
    if (Kind == Chain::Serial)
      Counts = {1};
    else if (Wanted)
      Counts = {Wanted};
    else // Powers of two leave no remainder in a disk sector.
      for (unsigned Vectors = 1; Vectors <= Target.MaxVectors; Vectors *= 2)
        Counts.push_back(Vectors);

    SmallVector<Plan> Plans;
    for (unsigned Vectors : Counts)
      for (unsigned Kept : llvm::seq(Kind == Chain::Tweak ? Vectors : 1)) {
        for (unsigned Held = 0; Held <= (Rolled ? 0 : Keys); ++Held)
          Plans.push_back({Vectors, Kept, Held, 0});
        if (Target.CanPackKeys && !Rolled)
          for (unsigned Pairs = 1; Pairs <= Keys / 2; ++Pairs)
            Plans.push_back({Vectors, Kept, Keys, Pairs});
      }
    return Plans;
  }

  bool derives(const Plan &P) const { return P.Held != Keys; }

  unsigned windowRegisters() const { return Keys == FewestKeys ? 1 : 2; }

  unsigned keyRegisters(const Plan &P) const {
    return P.Held - P.Pairs + (derives(P) ? windowRegisters() : 0);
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
             (Target.HasCarrylessMultiply
                  ? llvm::divideCeil(P.Vectors, TweaksPerCarries)
                  : 0);
    }
    llvm_unreachable("every chain is handled");
  }

  unsigned workspace(const Plan &P) const {
    if (derives(P))
      return windowRegisters() +
             std::max(Temporaries, Target.RoundTemporaries) + Inverse;
    // A tweak that is kept leaves its register to the next one.
    if (Kind == Chain::Tweak)
      return P.Kept ? 1 : Temporaries;
    return P.Pairs ? Temporaries : 1;
  }

  bool fits(const Plan &P) const {
    unsigned InLoop = P.Vectors + carriedRegisters(P) + workspace(P);
    // The initial loop-carried value is live during key expansion.
    unsigned BeforeLoop = 1 + windowRegisters() + Temporaries;
    return keyRegisters(P) + std::max(InLoop, BeforeLoop) <= Target.Registers;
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
  bool Inverse, Rolled;
  unsigned Keys;
};

struct PlanRegisters : onsoc::aes::impl::PlanRegistersBase<PlanRegisters> {
  using Base::Base;

  void runOnOperation() override {
    const Backend *Target = getBackend(getOperation());
    if (!Target)
      return signalPassFailure();
    // A schedule that no loop uses holds nothing.
    for (ScheduleOp Schedule : collect<ScheduleOp>(getOperation()))
      Schedule.setRolled(!Target->HasAes || !Schedule.getNumRoundKeys());
    for (ForBlocksOp Loop : collect<ForBlocksOp>(getOperation()))
      if (failed(planLoop(*Target, Loop)))
        return signalPassFailure();
  }

  LogicalResult planLoop(const Backend &Target, ForBlocksOp Loop) {
    LoopShape Shape = LoopShape::of(Loop);
    auto Schedule = Shape.Rounds
                        ? Shape.Rounds.getSchedule().getDefiningOp<ScheduleOp>()
                        : ScheduleOp();
    if (!Schedule)
      return Loop.emitOpError("needs one aes.rounds, of a known schedule");

    Planner Plans(Target, Shape, Schedule);
    std::optional<Plan> Chosen = Plans.choose(Vectors);
    if (!Chosen)
      Chosen = Plans.choose(0);
    if (!Chosen)
      return Loop.emitOpError("does not fit in the registers");
    Loop.setVectors(Chosen->Vectors);
    Loop.setKept(Chosen->Kept);
    Schedule.setHeld(Chosen->Held);
    Schedule.setPairs(Chosen->Pairs);
    if (Explain)
      emitRemark(Loop.getLoc())
          << Loop->getParentOfType<func::FuncOp>().getName() << ", "
          << Plans.explain(*Chosen);
    return success();
  }
};

} // namespace
