//===- Place.h - Where in an object a pointer may point ---------*- C++ -*-===//

#ifndef ONSOC_LLVM_PASS_LINK_PLACE_H
#define ONSOC_LLVM_PASS_LINK_PLACE_H

#include <cstdint>
#include <tuple>

namespace llvm {
class DataLayout;
class GEPOperator;
} // namespace llvm

namespace onsoc {

/// A set of offsets in one object.
struct Place {
  int64_t Offset = 0;
  /// Offset plus any multiple of this, positive or not. 0 for Offset alone.
  int64_t Stride = 0;
  /// The array that the pointer was made from, and which C keeps it within; or
  /// else the whole object.
  int64_t Low = 0, High = 0;

  static Place startOf(int64_t ObjectSize) { return {0, 0, 0, ObjectSize}; }

  /// Where \p Step leads. With \p Repeats, also where any number of them do.
  Place after(const llvm::GEPOperator &Step, const llvm::DataLayout &DL,
              int64_t ObjectSize, bool Repeats) const;

  bool operator<(const Place &Other) const {
    return std::tie(Offset, Stride, Low, High) <
           std::tie(Other.Offset, Other.Stride, Other.Low, Other.High);
  }
};

/// The bytes that a load or a store may touch.
struct Footprint {
  static constexpr int64_t UnknownSize = -1;

  Place At;
  /// The access starts this far beyond the pointer.
  int64_t Skip = 0;
  int64_t Size = UnknownSize;

  bool overlaps(const Footprint &Other) const;

  bool operator<(const Footprint &Other) const {
    return std::tie(At, Skip, Size) <
           std::tie(Other.At, Other.Skip, Other.Size);
  }
};

} // namespace onsoc

#endif // ONSOC_LLVM_PASS_LINK_PLACE_H
