//===- Join.h - Joins and widening ------------------------------*- C++ -*-===//

#ifndef ONSOC_VERIFIER_ANALYSIS_DOMAIN_JOIN_H
#define ONSOC_VERIFIER_ANALYSIS_DOMAIN_JOIN_H

#include "verifier/analysis/domain/State.h"

namespace onsoc::verifier {

/// Makes Into cover Other too. Where they differ it gets new phi nodes.
void join(Domain &Shared, State &Into, const State &Other);
/// Likewise, where either may be no state at all.
void join(Domain &Shared, std::optional<State> &Into,
          std::optional<State> Other);

/// A number that a loop compares with, and the node that it compares, if known.
struct Limit {
  bool operator==(const Limit &Other) const {
    return Number == Other.Number && Counter == Other.Counter &&
           Count == Other.Count;
  }

  uint64_t Number;
  NodeId Counter = 0;
  /// In place of the node, if that is a constant.
  std::optional<int64_t> Count = std::nullopt;
};

/// One round of the search for a state that covers a sequence of states.
struct Widening {
  /// The same in every round.
  JoinId Join;
  /// Counts from 1. The later it is, the further a range leaps.
  unsigned Round;
  /// Where a range may stop, and for how many rounds.
  llvm::ArrayRef<Limit> Limits = {};
  unsigned CautiousRounds = 0;
};

/// Joins, and leaps ahead so that any sequence of rounds ends. Returns whether
/// Into had to change: if not, Other is below it in the order.
bool widen(Domain &Shared, State &Into, const State &Other, Widening How);

/// Records the phis of a loop whose invariant has been found.
void closeLoop(Domain &Shared, JoinId Join, const State &Entry,
               const State &Invariant, const State &BackEdge);

/// An untouched byte of the stack takes its meaning from its state, which a
/// join with a written one would lose. Gives these bytes cells that say it.
void materialise(Nodes &Values, const State &In, Memory::Page &Page,
                 Memory::ByteMask Bytes);

/// Makes Into what it is or else Other, without saying when which.
void blend(Domain &Shared, MutableCells Into, Cells Other, const Facts &Known);
/// Makes Into what it is on one path and Other on the other. Returns the point
/// at which the two join.
PointId select(Domain &Shared, MutableCells Into, const PathKnowledge &IfOwn,
               Cells Other, const PathKnowledge &IfOther);
/// Makes Into what it is or else Other, as a secret decides.
void selectSecretly(Domain &Shared, MutableCells Into, Cells Other,
                    const Facts &Known, NodeId Secret);

/// Calls Visit with each word of the registers and of memory in Lead, and the
/// same word of the others.
void forEachWord(const Domain &Shared, const State &Lead,
                 llvm::ArrayRef<const State *> Others,
                 llvm::function_ref<void(Cells, llvm::ArrayRef<Cells>)> Visit);

} // namespace onsoc::verifier

#endif // ONSOC_VERIFIER_ANALYSIS_DOMAIN_JOIN_H
