//===- ByteSet.h - Which bytes of the stack ---------------------*- C++ -*-===//

#ifndef ONSOC_VERIFIER_ANALYSIS_DOMAIN_BYTESET_H
#define ONSOC_VERIFIER_ANALYSIS_DOMAIN_BYTESET_H

#include "verifier/analysis/domain/Value.h"
#include <vector>

namespace onsoc::verifier {

/// Some bytes of one stack area.
struct StackRange {
  RegionId Region;
  int64_t Begin, End;
};

/// Ranges that are in order and apart.
class ByteSet {
public:
  /// These two say whether the set has grown.
  bool insert(StackRange Bytes);
  bool insert(const ByteSet &Other);
  void erase(StackRange Bytes);
  bool overlaps(StackRange Bytes) const;

  bool empty() const { return Ranges.empty(); }
  auto begin() const { return Ranges.begin(); }
  auto end() const { return Ranges.end(); }

private:
  /// The index of the first range that ends at or after this place.
  size_t lowerBound(RegionId Region, int64_t Offset) const;

  std::vector<StackRange> Ranges;
};

} // namespace onsoc::verifier

#endif // ONSOC_VERIFIER_ANALYSIS_DOMAIN_BYTESET_H
