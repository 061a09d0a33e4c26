//===- Interval.h - Sets of machine integers --------------------*- C++ -*-===//

#ifndef ONSOC_VERIFIER_ANALYSIS_DOMAIN_INTERVAL_H
#define ONSOC_VERIFIER_ANALYSIS_DOMAIN_INTERVAL_H

#include <cstdint>
#include <optional>

namespace onsoc::verifier {

/// Holds any sum of two 64-bit integers, signed or not.
using Wide = __int128;

/// The integers Low, Low + Stride, ... up to High.
struct Bounds {
  Wide Low, High;
  uint64_t Stride;
};

/// Evenly spaced integers of Size bytes. They may wrap around, so that one
/// interval serves both the signed and the unsigned reading.
class Interval {
public:
  static Interval exactly(uint64_t Number, unsigned Size) {
    return {Number & maskOf(Size), 0, 0, Size};
  }
  static Interval any(unsigned Size) { return {0, maskOf(Size), 1, Size}; }
  /// These integers, reduced to Size bytes.
  static Interval of(Bounds Integers, unsigned Size);

  static uint64_t maskOf(unsigned Size) {
    return ~uint64_t(0) >> (64 - 8 * Size);
  }

  unsigned size() const { return Size; }
  uint64_t first() const { return First; }
  uint64_t last() const { return (First + Span) & maskOf(Size); }
  uint64_t span() const { return Span; }
  /// 0 for a single number.
  uint64_t stride() const { return Stride; }
  /// One less than the number of members.
  uint64_t steps() const { return Stride ? Span / Stride : 0; }
  bool isExact() const { return Span == 0; }
  bool isAny() const { return Span == maskOf(Size); }
  int64_t signedFirst() const;

  /// The bits that some member may have set.
  uint64_t possibleBits() const;
  Bounds asUnsigned() const;
  Bounds asSigned() const;
  bool contains(const Interval &Other) const;
  bool operator==(const Interval &Other) const {
    return First == Other.First && Span == Other.Span &&
           Stride == Other.Stride && Size == Other.Size;
  }

  Interval join(const Interval &Other) const;
  /// The members that lie within Other's ends, if there are any.
  std::optional<Interval> meet(const Interval &Other) const;
  std::optional<Interval> without(uint64_t Number) const;
  /// Continues the interval at one end by Distance, or by as much of it as
  /// keeps to the stride.
  Interval extendUp(uint64_t Distance) const;
  Interval extendDown(uint64_t Distance) const;

  Interval truncate(unsigned To) const { return of(asStored(), To); }
  Interval zeroExtend(unsigned To) const { return of(asUnsigned(), To); }
  Interval signExtend(unsigned To) const { return of(asSigned(), To); }

  Interval operator-() const;
  Interval operator+(const Interval &Other) const;
  Interval operator*(const Interval &Other) const;
  Interval operator&(const Interval &Other) const;
  Interval operator|(const Interval &Other) const;
  Interval operator^(const Interval &Other) const;
  Interval shiftLeft(const Interval &Count) const;
  Interval shiftRight(const Interval &Count, bool Signed) const;
  Interval rotateRight(const Interval &Count) const;

private:
  Interval(uint64_t First, uint64_t Span, uint64_t Stride, unsigned Size)
      : First(First), Span(Span), Stride(Span ? Stride : 0), Size(Size) {}

  Wide modulus() const { return Wide(maskOf(Size)) + 1; }
  Bounds asStored() const { return {First, Wide(First) + Span, Stride}; }
  /// Whether the members go all the way round.
  bool isCycle() const { return Wide(Span) + Stride == modulus(); }
  /// The members, read as integers from Lowest upwards.
  Bounds from(Wide Lowest) const;

  uint64_t First, Span, Stride;
  unsigned Size;
};

} // namespace onsoc::verifier

#endif // ONSOC_VERIFIER_ANALYSIS_DOMAIN_INTERVAL_H
