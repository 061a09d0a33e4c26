//===- Summaries.h - Analyses a callee once for many calls ------*- C++ -*-===//
//
// A callee is first analysed anew in each caller's state, which is the most
// precise. Once that has become costly, or if it recurses, it gets a summary:
// an entry state in which each node is a parameter, the exit state that this
// leads to, and the events on the way. A summary serves every call whose state
// is below its entry, and is widened by any other. Applying it puts the
// caller's cells in place of the parameters, so what the callee does not change
// stays as precise as it was.
//
// The entry holds only that part of the callers' stack which the callee was
// seen to access. Calls that differ in what is secret, or in where their
// pointers lead, get different summaries.
//
// Recursion is solved by induction: the recursive calls use the summary that is
// being made, until neither its entry nor its exit grows. The frames in between
// are left out, so such a function must not access its callers' stack.
//
//===----------------------------------------------------------------------===//

#ifndef ONSOC_VERIFIER_ANALYSIS_SOLVER_SUMMARIES_H
#define ONSOC_VERIFIER_ANALYSIS_SOLVER_SUMMARIES_H

#include "verifier/analysis/domain/Join.h"
#include "verifier/analysis/transfer/Machine.h"
#include <functional>

namespace onsoc::verifier {

class Summaries {
public:
  /// Analyses the function at an address, in a state.
  using Runner = std::function<std::optional<State>(const State &, uint64_t)>;

  Summaries(Machine &M, bool IsThorough, Runner Run)
      : M(M), IsThorough(IsThorough), Run(std::move(Run)) {}

  /// Gives the state in which the function at Start returns, if it does.
  std::optional<State> call(const State &Now, uint64_t Start);

private:
  /// What must be equal for two calls to share a summary.
  using Shape = std::vector<uint64_t>;
  /// The bytes of the callers' stack that are accessed.
  using Footprint = ByteSet;

  struct Summary {
    Footprint Accessed;
    State Entry;
    Widening How;
    /// The rest is valid once this is set.
    SummarisedPaths *Paths = nullptr;
    std::optional<State> Exit = {};
    std::shared_ptr<const std::vector<Event>> Events = {};
    /// In a recursion: whether a call has widened the entry.
    bool HasGrown = false;
  };

  struct Function {
    /// Of analysing it anew for each call.
    unsigned Runs = 0, ActiveRuns = 0;
    uint64_t Steps = 0;
    /// By the shape of the registers.
    std::map<Shape, std::deque<Summary>> Summarised;
    Summary *Recursion = nullptr;
  };

  bool isCostly(const Function &Callee) const;
  std::optional<State> runWithNearFrames(const State &Now, uint64_t Start);
  std::optional<State> callAnew(const State &Now, uint64_t Start,
                                Function &Callee);
  std::optional<State> callSummarised(const State &Now, uint64_t Start,
                                      Function &Callee);
  std::optional<State> solveRecursion(const State &Now, uint64_t Start,
                                      Function &Callee);
  std::optional<State> recurse(const State &Now, Summary &Of);

  /// Analyses the callee in the summary's entry, and says what it accesses.
  Footprint compute(Summary &Of, uint64_t Start);
  Summary create(const State &Now, Footprint Accessed);
  /// Widens the entry to cover a call. Says whether it had to.
  bool cover(Summary &Of, const State &Now);
  std::optional<State> apply(const Summary &Of, const State &Now);

  Machine &M;
  bool IsThorough;
  Runner Run;
  std::map<uint64_t, Function> Functions;
  unsigned Recursions = 0;
  bool ReachesFar = false;
};

} // namespace onsoc::verifier

#endif // ONSOC_VERIFIER_ANALYSIS_SOLVER_SUMMARIES_H
