//===- Places.h - Where an address leads ------------------------*- C++ -*-===//

#ifndef ONSOC_VERIFIER_ANALYSIS_TRANSFER_PLACES_H
#define ONSOC_VERIFIER_ANALYSIS_TRANSFER_PLACES_H

#include "verifier/analysis/transfer/Machine.h"

namespace onsoc::verifier {

/// One of the places that an access may touch.
struct Destination {
  enum class Space : uint8_t {
    Stack,
    /// The buffer of an argument that is declared as a pointer.
    Buffer,
    Image,
    /// Memory of which nothing is declared, and nothing is remembered.
    Public,
  };

  bool isExact() const { return Where.Offset.isExact(); }
  /// Whether the offsets have ends that mean something.
  bool isBounded() const { return Where.Offset.span() <= MaxBoundedSpan; }
  int64_t lowest() const;
  /// Just after the last byte of an access of this size.
  Wide end(uint64_t Size) const {
    return Wide(lowest()) + Where.Offset.span() + Size;
  }
  /// Whether an access of this size can touch the byte at Offset.
  bool reaches(int64_t Offset, uint64_t Size) const;
  /// On the stack, all that an access of this size may touch.
  StackRange stackRange(uint64_t Size) const;
  RegionId region() const { return llvm::countr_zero(Regions); }

  static constexpr uint64_t MaxBoundedSpan = 1 << 20;

  Space In;
  /// One region, or for public memory those that the address came from.
  RegionSet Regions;
  Form Where;
  /// What annotations have added.
  RegionSet Marks = 0;
};

using Destinations = llvm::SmallVector<Destination, 1>;

/// An access at any offset of a region.
Destination anywhereIn(RegionId Region, unsigned PointerSize);

/// A pointer whose origin is not known may also lead to the regions in Exposed.
Destinations destinationsOf(const Value &Address, RegionSet Exposed,
                            const Machine &M);

event::Clearance clearanceOf(const Destination &To, uint64_t Size,
                             const Machine &M);
/// The output that a store there goes to, if it is subject to `scratch`.
std::optional<OutputId> outputOf(const Destination &To, const Machine &M);
/// The output that a mark with this Form::Output makes.
constexpr OutputId markedOutput(uint32_t Mark) {
  return OutputId(1) << 63 | Mark;
}

} // namespace onsoc::verifier

#endif // ONSOC_VERIFIER_ANALYSIS_TRANSFER_PLACES_H
