//===- Activation.h - One run of one function -------------------*- C++ -*-===//

#ifndef ONSOC_VERIFIER_ANALYSIS_SOLVER_ACTIVATION_H
#define ONSOC_VERIFIER_ANALYSIS_SOLVER_ACTIVATION_H

#include "verifier/analysis/solver/Countdown.h"
#include "verifier/analysis/solver/Solver.h"
#include "verifier/analysis/transfer/Conditions.h"

namespace onsoc::verifier {

/// Takes a state through a function's blocks in weak topological order, joining
/// where paths meet and solving each loop before it goes on.
class Activation {
public:
  Activation(Solver &Outer, const FlowGraph &Graph)
      : Outer(Outer), M(Outer.M), Graph(Graph), Pending(Graph.Blocks.size()) {}

  /// Gives the state in which the function returns, if it does.
  std::optional<State> run(State Entry);
  /// The jumps that were not followed, because the graph lacks them.
  ComputedJumps takeMissingJumps() { return std::move(Missing); }

private:
  /// In place of a block's index.
  static constexpr unsigned Exit = UINT_MAX;

  /// One round of a loop.
  struct Round {
    bool holds(unsigned Index) const { return Begin <= Index && Index < End; }

    unsigned Begin, End;
    /// The paths that have left the loop, by the blocks that they go to. They
    /// count only if this round does.
    std::map<unsigned, State> Exits = {};
    /// Whether none of them goes on, other than to a trap.
    bool IsFixed = true;
    /// Whether a test that could have ended it was decided, as a counter's is.
    bool IsCounted = false;
    /// Whether every test that could end it compared few values.
    bool IsNarrow = true;
    /// What it has added to the machine's.
    uint64_t Steps = 0, Footprint = 0, Places = 0, OutputStores = 0;
    Countdown::Gaps Gaps = {};
    llvm::SmallVector<Limit, 8> Limits = {};
  };
  /// The rounds of a loop so far.
  struct Progress {
    void add(const Round &Last);

    uint64_t Rounds = 0, Steps = 0;
    /// How many in a row have had the footprint of the one before.
    unsigned Repeats = 0;
    /// Whether the last accessed the same places as the one before.
    bool StandsStill = false;
    Countdown End;
    /// Those of the last.
    uint64_t Footprint = 0, Places = 0;
    uint64_t FirstPlaces = 0;
  };
  using Paths = llvm::SmallVector<State, 2>;

  // In Loops.cpp.
  void runBlocks(unsigned Begin, unsigned End);
  void runLoop(unsigned Head);
  Round runRound(unsigned Head, std::optional<State> Start);
  void commit(Round &Done);
  bool isSweeping(const Round &Last, const Progress &SoFar) const;
  bool shouldUnroll(const Round &Last, const Progress &SoFar) const;
  bool traps(unsigned Index) const;
  void noteTest(const Choice &Outcomes);
  void flowTo(unsigned Index, State Now);
  void flowTo(Position Target, State Now) {
    flowTo(Graph.indexOf(Target), std::move(Now));
  }

  // In Activation.cpp.
  void runBlock(unsigned Index, State Now);
  void runPredicated(const Block::Item &Item, State Now, Paths &Into);
  /// Says whether execution goes on to the next instruction.
  bool runInstruction(const Block::Item &Item, State &Now);
  bool isUnderstood(const Step &Here);
  void takeSnapshot(const State &Now);

  bool call(State &Now, const Effect &Does);
  void chargeTrap(const Exposure &Before, Choice &Outcomes) const;
  bool jump(State &Now, const Effect &Does);
  void transfer(State Now, const Value &Target, bool IsComputed);
  bool isReturn(const State &Now, const Value &Target) const;
  bool isTailCall(const State &Now, const Value &Target) const;
  void tailCall(State Now, const Value &Target);
  void loseTrack(State Now);
  void finish(State Now);
  Value targetOf(State &Now, const Effect &Does);

  Solver &Outer;
  Machine &M;
  const FlowGraph &Graph;
  /// For each block, the join of the paths that wait for it.
  std::vector<std::unique_ptr<State>> Pending;
  std::optional<State> Returned;
  ComputedJumps Missing;
  /// The loops that are under way, the outermost first.
  llvm::SmallVector<Round *> Loops;
  const Block *Current = nullptr;
};

} // namespace onsoc::verifier

#endif // ONSOC_VERIFIER_ANALYSIS_SOLVER_ACTIVATION_H
