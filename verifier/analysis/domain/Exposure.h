//===- Exposure.h - What decisions have shown of addresses ------*- C++ -*-===//
//
// Provenance follows an address through data. But a branch, a select or a table
// lookup copies it too, a few bits at a time, into a number that has none. This
// counts the bits that such decisions may have shown on a path, whatever
// arithmetic came before them.
//
//===----------------------------------------------------------------------===//

#ifndef ONSOC_VERIFIER_ANALYSIS_DOMAIN_EXPOSURE_H
#define ONSOC_VERIFIER_ANALYSIS_DOMAIN_EXPOSURE_H

#include "verifier/analysis/domain/Value.h"

namespace onsoc::verifier {

struct Exposure {
  /// A test for overlap or alignment takes fewer bits than this, and an offset
  /// that has no more of them is taken to stay in its object.
  static constexpr unsigned FewBits = 12;
  /// For a decision with any number of outcomes.
  static constexpr unsigned AllBits = 64;

  static unsigned bitsIn(const Interval &Outcomes) {
    return llvm::bit_width(Outcomes.steps());
  }

  /// A decision depends on the distance between these regions and others.
  void showDistance(RegionSet Regions, unsigned Count) {
    Regions &= Watched;
    if (!Regions)
      return;
    Counted |= Regions;
    if (Bits + Count > FewBits) {
      Shown |= Regions;
      Copied |= Regions;
    }
    Bits = std::min(Bits + Count, FewBits);
  }
  /// A decision depends on the addresses themselves.
  void show(RegionSet Regions, unsigned Count) {
    Shown |= Regions & Watched;
    showDistance(Regions, Count);
  }
  /// The decisions since \p Before have copied nothing.
  void refund(const Exposure &Before) {
    *this = {Shown, Before.Copied, Before.Counted, Before.Bits, Watched};
  }

  Exposure join(const Exposure &Other) const {
    return {Shown | Other.Shown, Copied | Other.Copied, Counted | Other.Counted,
            std::max(Bits, Other.Bits), Watched};
  }
  /// A count that grows in one round may grow in each.
  Exposure widen(const Exposure &Other) const {
    Exposure Both = join(Other);
    if (Other.Bits > Bits)
      Both.Bits = FewBits;
    return Both;
  }
  bool operator==(const Exposure &Other) const {
    return Shown == Other.Shown && Copied == Other.Copied &&
           Counted == Other.Counted && Bits == Other.Bits;
  }

  /// An integer of unknown origin may be an address in one of these regions.
  RegionSet Shown = 0;
  /// Those that decided something once the few bits were spent. Any large
  /// offset may be the distance to or from one of them.
  RegionSet Copied = 0;
  /// Those that the bits are of.
  RegionSet Counted = 0;
  unsigned Bits = 0;
  /// The regions whose addresses matter, which are the same on every path.
  RegionSet Watched = region::Guarded;
};

} // namespace onsoc::verifier

#endif // ONSOC_VERIFIER_ANALYSIS_DOMAIN_EXPOSURE_H
