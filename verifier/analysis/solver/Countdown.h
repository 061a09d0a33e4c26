//===- Countdown.h - Estimates when a loop will end -------------*- C++ -*-===//

#ifndef ONSOC_VERIFIER_ANALYSIS_SOLVER_COUNTDOWN_H
#define ONSOC_VERIFIER_ANALYSIS_SOLVER_COUNTDOWN_H

#include "llvm/ADT/SmallVector.h"
#include <cstdint>
#include <optional>

namespace onsoc::verifier {

/// Extrapolates the gap in each of a loop's exit tests. The estimate only
/// decides whether to unroll, so no proof rests on it.
class Countdown {
public:
  /// Choice::Gap of each exit test in one round, in order.
  using Gaps = llvm::SmallVector<std::optional<uint64_t>, 2>;

  void addRound(Gaps Latest);
  /// 0 unless every gap has changed evenly over the last three rounds, and the
  /// most if none has changed at all.
  uint32_t roundsLeft() const;

private:
  Gaps Oldest, Middle, Newest;
};

} // namespace onsoc::verifier

#endif // ONSOC_VERIFIER_ANALYSIS_SOLVER_COUNTDOWN_H
