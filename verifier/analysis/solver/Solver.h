//===- Solver.h - Follows every path, and every call ------------*- C++ -*-===//

#ifndef ONSOC_VERIFIER_ANALYSIS_SOLVER_SOLVER_H
#define ONSOC_VERIFIER_ANALYSIS_SOLVER_SOLVER_H

#include "verifier/analysis/solver/Summaries.h"
#include "verifier/analysis/transfer/SealCalls.h"

namespace onsoc::verifier {

struct SolverOptions {
  uint64_t Effort;
  /// Whether to follow short loops round by round, and more calls one by one.
  bool IsThorough = false;
  enum class Snapshots : uint8_t { None, Secrets, States } Takes;
  /// Whether to widen the loops of unknown length that write an output.
  bool KeepsOutputLoops = false;
};

class Solver {
public:
  /// IsSettled says when nothing more that is found would matter.
  Solver(Machine &M, SolverOptions Options,
         llvm::function_ref<bool()> IsSettled)
      : M(M), Options(Options), IsSettled(IsSettled),
        Callees(M, Options.IsThorough,
                [this](const State &Now, uint64_t Start) {
                  return runFunction(Now, Start);
                }) {}

  /// Gives the state in which the function returns, if it does.
  std::optional<State> solve(uint64_t Start, const Signature &Declared);
  /// The limit that ended the analysis early, if one did.
  const std::optional<Event> &exhaustion() const { return Exhaustion; }

  // For an Activation.

  /// Runs all that Target may be, and gives the state in which it returns.
  std::optional<State> call(State Now, const Value &Target);
  /// Where a function that is entered in this state will return to.
  Value returnAddress(const State &Now) const;
  /// Sees through imports, ifuncs and the kernel's thunks.
  Value resolveTarget(State &Now, Cells Target);
  /// The current frame returns.
  void noteReturn(State &Now);
  /// Counts a step, and says whether this attempt is over.
  bool shouldStop();

  Machine &M;
  const SolverOptions Options;
  /// The loops that have been unrolled in vain, each by its head and the places
  /// that its first round accessed.
  llvm::DenseSet<std::pair<const Block *, uint64_t>> LongLoops;

private:
  std::optional<State> callOne(State Now, const Form &Target);
  std::optional<State> callInside(State Now, uint64_t Start);
  std::optional<State> callOutside(State Now, const Import *Callee);
  std::optional<State> runFunction(const State &Now, uint64_t Start);
  bool pushFrame(const State &Now, uint64_t Start);
  void addTargets(const Form &Target, llvm::SmallVectorImpl<Form> &Into);
  Targets targetsOf(const Import &Callee);

  llvm::function_ref<bool()> IsSettled;
  SealCalls Sealing{M};
  Summaries Callees;
  const Signature *Checked = nullptr;
  /// The most complete graph of each function so far.
  llvm::DenseMap<uint64_t, const FlowGraph *> Graphs;
  std::deque<CallChain> Chains;
  std::optional<Event> Exhaustion;
};

} // namespace onsoc::verifier

#endif // ONSOC_VERIFIER_ANALYSIS_SOLVER_SOLVER_H
