//===- State.h - What is known at one point of a path -----------*- C++ -*-===//

#ifndef ONSOC_VERIFIER_ANALYSIS_STATE_H
#define ONSOC_VERIFIER_ANALYSIS_STATE_H

#include "verifier/analysis/Nodes.h"
#include "verifier/isa/Effect.h"
#include "llvm/ADT/IntrusiveRefCntPtr.h"
#include "llvm/ADT/STLFunctionalExtras.h"
#include <array>

namespace onsoc::verifier {

/// The bytes that have been written at known offsets of known regions. States
/// share pages until they change them.
class Memory {
public:
  static constexpr int64_t PageSize = Cell::MaxIndex;
  using PageCells = std::array<Cell, PageSize>;

  struct Contents : llvm::RefCountedBase<Contents> {
    PageCells Bytes;
  };
  struct Page {
    RegionId Region;
    int64_t Start;
    llvm::IntrusiveRefCntPtr<Contents> Data;

    auto key() const { return std::pair(Region, Start); }
    /// Stops sharing it.
    MutableCells edit();
  };

  static Page untouchedPage(RegionId Region, int64_t Start);

  void read(RegionId Region, int64_t Offset, MutableCells Into) const;
  void write(RegionId Region, int64_t Offset, Cells Bytes);
  /// The pages that there are from Begin up to End.
  llvm::MutableArrayRef<Page> pagesIn(RegionId Region, Wide Begin, Wide End);
  /// Makes sure that there is a page for each byte from Begin up to End.
  void populate(RegionId Region, int64_t Begin, int64_t End);
  /// Makes the bytes below End untouched.
  void discardBelow(RegionId Region, int64_t End);

  /// In order of their keys.
  std::vector<Page> Pages;

private:
  size_t lowerBound(RegionId Region, Wide Start) const;
};

/// What the branches taken so far imply.
struct PathKnowledge {
  Facts Known;
  /// Bit N is set if the flags may spell N: bit 0 for N, then Z, V and C.
  uint16_t PossibleFlags = UINT16_MAX;
};

struct State : PathKnowledge {
  Cells operator[](Slice Bytes) const {
    return Cells(Registers).slice(Bytes.Offset, Bytes.Size);
  }
  MutableCells edit(Slice Bytes) {
    return MutableCells(Registers).slice(Bytes.Offset, Bytes.Size);
  }

  /// Pointers into the image are public anyway, but for what their marks say.
  void escape(RegionSet Provenance) {
    Escaped |= Provenance & region::Tracked & ~setOf(region::Image);
  }
  void adopt(PathKnowledge Learnt) {
    static_cast<PathKnowledge &>(*this) = std::move(Learnt);
  }

  std::vector<Cell> Registers;
  Memory Written;

  /// The regions whose addresses may be in memory that is not followed.
  RegionSet Escaped = 0;
  /// The regions in which a secret may lie at an unknown place, and one of
  /// those secrets.
  RegionSet Spoiled = 0;
  NodeId Spoiler = 0;
  /// The output regions in which Written may hold public bytes.
  RegionSet PartlyPublic = 0;
  /// The highest of region::Stacks that is in use.
  RegionId TopStack = region::Stack;

  bool InterruptsMayBeOn = true;
  /// Whether the `interrupts` rule is already broken, and has been reported.
  bool Exposed = false;
};

} // namespace onsoc::verifier

#endif // ONSOC_VERIFIER_ANALYSIS_STATE_H
