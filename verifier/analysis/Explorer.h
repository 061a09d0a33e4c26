//===- Explorer.h - Follows every path, and every call ----------*- C++ -*-===//

#ifndef ONSOC_VERIFIER_ANALYSIS_EXPLORER_H
#define ONSOC_VERIFIER_ANALYSIS_EXPLORER_H

#include "verifier/analysis/Executor.h"

namespace onsoc::verifier {

/// Analyses each callee anew, in the state that its caller is in.
class Explorer {
public:
  explicit Explorer(Context &Ctx)
      : Ctx(Ctx), Accesses(Ctx), Edges(Ctx, Accesses) {}

  void check(uint64_t Start, const Signature &Declared);

  /// Runs all that Target may be, and gives the state in which it returns.
  std::optional<State> call(State Now, const Value &Target);
  /// Where a function that is entered in this state will return to.
  Value returnAddress(const State &Now) const;
  void popReturnAddress(State &Now);
  /// Sees through the kernel's thunks and `--resolve`.
  Value resolveTarget(State &Now, Cells Target);
  /// The current frame returns.
  void noteReturn(const State &Now);
  /// Counts a step, and says whether this attempt is over.
  bool shouldStop();
  bool mayUnroll() const { return IsThorough; }
  /// Makes Into stand for Other too, where either may be no state at all.
  void include(std::optional<State> &Into, std::optional<State> Other);
  int32_t newMeeting() { return ++Meetings; }

  Context &Ctx;
  Access Accesses;
  Boundary Edges;
  std::optional<Executor> Instructions;

private:
  struct Recursion;

  void checkOnce(uint64_t Start, const Signature &Declared);
  std::optional<State> callOne(State Now, const Form &Target);
  std::optional<State> callInside(State Now, uint64_t Start);
  std::optional<State> callOutside(State Now, const Import *Callee);
  std::optional<State> runFunction(const State &Now, uint64_t Start);
  bool pushFrame(const State &Now, uint64_t Start);

  // In Recursion.cpp.
  std::optional<State> solveRecursion(const State &Now, uint64_t Start);
  std::optional<State> recurse(const State &Now, Recursion &Within);

  const Signature *Checked = nullptr;
  /// Shared, because a call that is under way may find more of a graph.
  std::map<uint64_t, std::shared_ptr<const FlowGraph>> Graphs;
  std::map<uint64_t, Recursion *> Recursions;
  int32_t Meetings = 0;
  bool IsThorough = false, Exhausted = false;
};

} // namespace onsoc::verifier

#endif // ONSOC_VERIFIER_ANALYSIS_EXPLORER_H
