//===- Memory.h - Bytes at known offsets of known regions -------*- C++ -*-===//

#ifndef ONSOC_VERIFIER_ANALYSIS_DOMAIN_MEMORY_H
#define ONSOC_VERIFIER_ANALYSIS_DOMAIN_MEMORY_H

#include "verifier/analysis/domain/Cell.h"
#include "verifier/analysis/domain/Value.h"
#include "llvm/ADT/IntrusiveRefCntPtr.h"
#include <array>
#include <vector>

namespace onsoc::verifier {

/// A sparse map to cells. States share pages until they change them.
class Memory {
public:
  static constexpr int64_t PageSize = Cell::MaxIndex;
  using PageCells = std::array<Cell, PageSize>;
  /// Bit N is for byte N of a page.
  using ByteMask = uint64_t;

  struct Contents : llvm::RefCountedBase<Contents> {
    PageCells Bytes;
  };

  /// What else is known of bytes of the stack, until they are written again.
  struct Notes {
    bool operator==(const Notes &Other) const {
      return Saved == Other.Saved && Indexed == Other.Indexed &&
             Lent == Other.Lent && Sealed == Other.Sealed &&
             Clear == Other.Clear;
    }
    Notes operator&(ByteMask Bytes) const {
      return {Saved & Bytes, Indexed & Bytes, Lent & Bytes, Sealed & Bytes,
              Clear & Bytes};
    }
    Notes operator|(const Notes &Other) const {
      return {Saved | Other.Saved, Indexed | Other.Indexed, Lent | Other.Lent,
              Sealed | Other.Sealed, Clear | Other.Clear};
    }

    /// They hold a return address or a callee-saved register.
    ByteMask Saved = 0;
    /// An indexed store may have put State::Stray there instead.
    ByteMask Indexed = 0;
    /// Code that is not analysed may have put public data there instead.
    ByteMask Lent = 0;
    /// On a sealed stack, they may have been stored by a routine, or without.
    ByteMask Sealed = 0, Clear = 0;
  };

  struct Page {
    auto key() const { return std::pair(Region, Start); }
    /// Stops sharing it.
    MutableCells edit();
    /// Those of its bytes that lie from Begin up to End.
    ByteMask bytesIn(Wide Begin, Wide End) const;
    ByteMask untouched() const;
    /// Makes these bytes untouched.
    void erase(ByteMask Bytes);
    bool isBlank() const;

    RegionId Region;
    int64_t Start;
    llvm::IntrusiveRefCntPtr<Contents> Data;
    Notes Noted = {};
  };

  static Page untouchedPage(RegionId Region, int64_t Start);

  void read(RegionId Region, int64_t Offset, MutableCells Into) const;
  /// A strong update, which ends all notes on those bytes.
  void write(RegionId Region, int64_t Offset, Cells Bytes);
  /// Changes the cells, and leaves the notes.
  void replace(RegionId Region, int64_t Offset, Cells Bytes);
  /// The notes on up to 64 bytes, with bit 0 for the one at Offset.
  Notes notesAt(RegionId Region, int64_t Offset, unsigned Size) const;

  /// One of the secrets in these regions, or 0.
  NodeId secretIn(RegionSet Regions) const;

  /// The pages that there are from Begin up to End.
  llvm::ArrayRef<Page> pagesIn(RegionId Region, Wide Begin, Wide End) const;
  llvm::MutableArrayRef<Page> pagesIn(RegionId Region, Wide Begin, Wide End);
  /// Makes sure that there is a page for each byte from Begin up to End.
  void populate(RegionId Region, int64_t Begin, int64_t End);
  /// Makes the bytes from Begin up to End untouched, and returns what they
  /// were.
  Memory extract(RegionId Region, Wide Begin, Wide End);
  /// Writes all that Other has, with its notes.
  void overlay(const Memory &Other);

  /// In order of their keys.
  std::vector<Page> Pages;

private:
  size_t lowerBound(RegionId Region, Wide Start) const;
  Page &pageAt(RegionId Region, int64_t Start);
};

} // namespace onsoc::verifier

#endif // ONSOC_VERIFIER_ANALYSIS_DOMAIN_MEMORY_H
