//===- Overwrites.h - The rule `scratch` ------------------------*- C++ -*-===//
//
// A store to an output must be apart from every secret that an earlier store on
// the same path has put there, unless it writes the same bytes again. The check
// walks back from each store. It stops at a high-water mark that the store is
// above, so an output that is written upwards costs one comparison a store.
//
//===----------------------------------------------------------------------===//

#ifndef ONSOC_VERIFIER_ANALYSIS_CHECK_OVERWRITES_H
#define ONSOC_VERIFIER_ANALYSIS_CHECK_OVERWRITES_H

#include "verifier/analysis/check/Extents.h"

namespace onsoc::verifier {

class Overwrites {
public:
  struct Overwrite {
    /// The later store, and the secret that it may overwrite.
    PointId Store;
    NodeId Secret;
  };

  /// Past its Budget of work, it takes any two stores to overlap.
  Overwrites(const Domain &Shared, uint64_t Budget)
      : Past(Shared.Past), Words(Shared), Facts(Shared, Words),
        Written(Shared, Words, Facts) {
    Facts.Budget = Budget;
  }

  /// Judges a store or a call. Each must be judged after those before it.
  llvm::SmallVector<Overwrite, 1> check(PointId At);
  uint64_t work() const { return Facts.Work; }

private:
  struct Verdict {
    NodeId Overwritten = 0;
    /// Whether every earlier secret lies below it.
    bool IsAboveAll = true;
  };

  Verdict compareWithEarlier(const Extent &Later, PointId From, bool OnlyOrder);
  bool isHighWaterMark(const Extent &Bytes);
  bool writesSameBytes(const Extent &Earlier, const Extent &Later, PointId At);
  bool isApart(const Extent &Earlier, const Extent &Later, PointId At);

  const History &Past;
  Terms Words;
  Prover Facts;
  Extents Written;
  llvm::DenseMap<const Extent *, bool> HighWaterMarks;
};

} // namespace onsoc::verifier

#endif // ONSOC_VERIFIER_ANALYSIS_CHECK_OVERWRITES_H
