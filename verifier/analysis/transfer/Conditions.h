//===- Conditions.h - Which way a branch can go -----------------*- C++ -*-===//

#ifndef ONSOC_VERIFIER_ANALYSIS_TRANSFER_CONDITIONS_H
#define ONSOC_VERIFIER_ANALYSIS_TRANSFER_CONDITIONS_H

#include "verifier/analysis/domain/Join.h"
#include "verifier/analysis/transfer/Machine.h"

namespace onsoc::verifier {

/// The ways that a test can come out, and what is then known.
struct Choice {
  bool isOpen() const { return IfTrue && IfFalse; }

  std::optional<PathKnowledge> IfTrue, IfFalse;
  /// A secret that it depends on. Then no range is learnt from it.
  NodeId Secret = 0;
  /// The ends of the ranges compared, where a loop's counter may stop.
  llvm::SmallVector<Limit, 4> Limits;
  /// Whether both sides have few values, so that a loop on it ends soon.
  bool IsNarrow = false;
  /// The difference of the sides, or how widely it varies. A loop that counts
  /// ends when this reaches 0.
  std::optional<uint64_t> Gap;
};

/// The flags of A + B or A - B, as in PathKnowledge, if both are constants.
std::optional<unsigned> constantFlags(Cells A, Cells B, bool IsAddition,
                                      const Abi &Convention);

Choice testFlags(Machine &M, const State &Now, Condition Cond);
Choice testNotZero(Machine &M, const State &Now, Cells Word);

/// Whether one of the last branches on this path has shown that A is at least
/// B, unsigned, or B was chosen as the lesser of A and another number.
bool isKnownAtLeast(const Machine &M, const State &Now, Cells A, Cells B);

} // namespace onsoc::verifier

#endif // ONSOC_VERIFIER_ANALYSIS_TRANSFER_CONDITIONS_H
