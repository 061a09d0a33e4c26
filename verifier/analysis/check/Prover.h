//===- Prover.h - What holds on every path to a point -----------*- C++ -*-===//
//
// To refute a goal, the prover walks the history backwards from the point, and
// collects what each branch on the way has shown until the constraints have no
// solution. At a join it follows both ways, or skips to the dominator if the
// goal does not depend on which was taken. At a loop it knows that each
// induction variable is its first value plus a step for each round so far, and
// that there is either no round before, or one that took the back edge.
//
//===----------------------------------------------------------------------===//

#ifndef ONSOC_VERIFIER_ANALYSIS_CHECK_PROVER_H
#define ONSOC_VERIFIER_ANALYSIS_CHECK_PROVER_H

#include "verifier/analysis/check/Terms.h"
#include "llvm/ADT/DenseSet.h"
#include <unordered_map>

namespace onsoc::verifier {

class Prover {
public:
  Prover(const Domain &Shared, Terms &Words)
      : Past(Shared.Past), Words(Words), WordSize(Shared.WordSize) {}

  /// Which alternatives are followed apart.
  enum class Depth : uint8_t { Phis, Rounds, AllJoins };

  /// True only if Goal is false whenever a path has reached At by way of
  /// Through.
  bool refutes(llvm::ArrayRef<Constraint> Goal, PointId At, PointId Through,
               Depth Deepest = Depth::AllJoins);

  /// A term at the head of a loop, as it is in the first round or in the next.
  /// Fails if it depends on something within a round.
  std::optional<Linear> inFirstRound(const Linear &Term, PointId Loop);
  std::optional<Linear> inNextRound(const Linear &Term, PointId Loop);
  /// The same term in every round, if it has one.
  std::optional<Linear> invariantOf(const Linear &Term, PointId Loop);

  /// Paths through these points need no refuting.
  llvm::SmallVector<PointId> Settled;
  /// How much has been searched, in points and constraints.
  uint64_t Work = 0;
  /// Once the work is past this, it refutes only what is plainly false.
  uint64_t Budget = UINT64_MAX;

private:
  struct Assumption {
    Constraint Holds;
    /// The variables that it depends on, apart from quotients.
    llvm::SmallVector<VariableId, 4> Support;
    size_t Hash;
  };
  struct LoopPhi {
    VariableId Id;
    Linear OnEntry, OnBackEdge;
    std::optional<Wide> Step;
  };
  struct Induction {
    /// How many rounds have been run.
    Linear Round;
    std::vector<LoopPhi> Phis;
    std::vector<Constraint> Always, IfFirst, IfLater;
  };

  // In Induction.cpp.
  const Induction &inductionOf(PointId Loop);
  void addBackEdge(PointId Loop, Induction &Of);
  void addLimits(PointId Loop, Induction &Of);
  bool isInvariant(const Constraint &Bound, PointId Loop);
  std::optional<Constraint> boundByExit(const Relation &Holds, PointId Loop,
                                        const Induction &Of);
  std::optional<Constraint> boundByStore(const OutputStore &Stored,
                                         PointId Loop, const Induction &Of);
  std::optional<Linear> replacePhis(
      const Linear &Term, PointId Loop, const Induction &Of,
      llvm::function_ref<std::optional<Linear>(const LoopPhi &)> Replace);
  std::optional<Linear> byRound(const Linear &Term, PointId Loop,
                                const Induction &Of);

  // In Prover.cpp.
  bool search(PointId At);
  bool searchAssuming(llvm::ArrayRef<Constraint> More, PointId At);
  bool splitJoin(PointId At);
  llvm::ArrayRef<Constraint> shownBy(PointId Branch);
  void assume(const Constraint &Holds);
  void addSupport(const Linear &Term,
                  llvm::SmallVectorImpl<VariableId> &Into) const;
  /// The assumptions that share variables with those from First to Last.
  llvm::SmallVector<unsigned> connectedTo(unsigned First, unsigned Last) const;
  std::vector<Constraint> systemOf(llvm::ArrayRef<unsigned> Chosen) const;
  bool isContradictory(llvm::ArrayRef<unsigned> Chosen);
  /// The phis of a join or a loop that the goal depends on.
  llvm::SmallVector<VariableId> phisAt(PointId At) const;
  PointId dominatorOf(PointId At);
  bool leadsFrom(PointId Earlier, PointId At);

  const History &Past;
  Terms &Words;
  const unsigned WordSize;
  llvm::DenseMap<PointId, PointId> Dominators;
  std::map<PointId, Induction> Inductions;
  std::map<PointId, llvm::SmallVector<Constraint, 1>> Branches;
  /// The work that each set of assumptions took, if it was not refuted. The key
  /// is only a hash, since a collision can cost a proof but never give one.
  std::unordered_map<size_t, uint64_t> Unrefuted;

  /// The search that is under way. The goal is the first of the assumptions.
  struct Search {
    std::vector<Assumption> Assumed;
    unsigned GoalSize = 0;
    PointId Through = 0;
    llvm::DenseMap<PointId, bool> LeadsFromThrough;
    Depth Splits = Depth::Phis;
    uint64_t Deadline = 0;
  } Now;
};

} // namespace onsoc::verifier

#endif // ONSOC_VERIFIER_ANALYSIS_CHECK_PROVER_H
