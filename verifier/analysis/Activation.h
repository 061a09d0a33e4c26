//===- Activation.h - One run of one function -------------------*- C++ -*-===//

#ifndef ONSOC_VERIFIER_ANALYSIS_ACTIVATION_H
#define ONSOC_VERIFIER_ANALYSIS_ACTIVATION_H

#include "verifier/analysis/Conditions.h"
#include "verifier/analysis/Explorer.h"

namespace onsoc::verifier {

/// Takes a state through a function's blocks, joining where paths meet.
class Activation {
public:
  Activation(Explorer &Outer, const FlowGraph &Graph)
      : Outer(Outer), Ctx(Outer.Ctx), Graph(Graph),
        Pending(Graph.Blocks.size()) {}

  /// Gives the state in which the function returns, if it does.
  std::optional<State> run(State Entry);
  /// The jumps that were not followed, because the graph lacks them.
  ComputedJumps takeMissingJumps() { return std::move(Missing); }

private:
  /// What one round of a loop has shown of how the loop ends.
  struct Round {
    unsigned Begin, End;
    bool Left = false;
    /// Whether every test that could end it compared few values.
    bool IsNarrow = true;
    llvm::SmallVector<uint64_t, 8> Limits = {};

    bool holds(unsigned Index) const { return Begin <= Index && Index < End; }
  };
  using Paths = llvm::SmallVector<State, 2>;

  void runBlocks(unsigned Begin, unsigned End);
  void runLoop(unsigned Head);
  bool shouldUnroll(const Round &Last, unsigned Rounds, uint64_t Spent) const;
  void runBlock(unsigned Index, State Now);
  void runPredicated(const Block::Item &Item, State Now, Paths &Into);
  /// Says whether execution goes on to the next instruction.
  bool runInstruction(const Block::Item &Item, State &Now);
  bool isUnderstood(const Step &Here);
  void noteTest(const Choice &Outcomes);
  void list(const State &Now);

  bool call(State &Now, const Effect &Does);
  bool jump(State &Now, const Effect &Does);
  void transfer(State Now, const Value &Target, bool IsComputed);
  bool isReturn(const State &Now, const Value &Target) const;
  bool isTailCall(const State &Now, const Value &Target) const;
  void tailCall(State Now, const Value &Target);
  void loseTrack(State Now);
  void flowTo(Position Target, State Now);
  void finish(State Now);
  Value targetOf(State &Now, const Effect &Does);

  Explorer &Outer;
  Context &Ctx;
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

#endif // ONSOC_VERIFIER_ANALYSIS_ACTIVATION_H
