//===- Places.h - Where an address leads ------------------------*- C++ -*-===//

#ifndef ONSOC_VERIFIER_ANALYSIS_PLACES_H
#define ONSOC_VERIFIER_ANALYSIS_PLACES_H

#include "verifier/analysis/Value.h"

namespace onsoc::verifier {

class Context;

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

  static constexpr uint64_t MaxBoundedSpan = 1 << 20;

  Space In;
  /// One region, or for public memory those that the address came from.
  RegionSet Regions;
  Form Where;
  /// What annotations have added.
  RegionSet Marks = 0;

  RegionId region() const { return llvm::countr_zero(Regions); }
};

using Destinations = llvm::SmallVector<Destination, 1>;

Destinations destinationsOf(const Value &Address, const Context &Ctx);

/// Whether a secret may be stored there, and may choose the address.
bool takesSecrets(const Destination &To, uint64_t Size, const Context &Ctx);
bool isOnChip(const Destination &To, const Context &Ctx);

} // namespace onsoc::verifier

#endif // ONSOC_VERIFIER_ANALYSIS_PLACES_H
