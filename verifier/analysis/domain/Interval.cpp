//===- Interval.cpp - Sets of machine integers ----------------------------===//

#include "verifier/analysis/domain/Interval.h"
#include "llvm/Support/MathExtras.h"
#include <algorithm>
#include <numeric>

using namespace llvm;

namespace onsoc::verifier {

/// Wrapping around keeps only this much of a stride.
static uint64_t lowestBit(uint64_t Number) { return Number & -Number; }

Interval Interval::of(Bounds Integers, unsigned Size) {
  const uint64_t Mask = maskOf(Size), First = uint64_t(Integers.Low) & Mask;
  const Wide Span = Integers.High - Integers.Low;
  if (Span <= Mask)
    return {First, uint64_t(Span), Integers.Stride, Size};
  const uint64_t Stride = lowestBit(Integers.Stride) & Mask;
  if (!Stride)
    return exactly(First, Size);
  return {First & (Stride - 1), Mask - (Stride - 1), Stride, Size};
}

int64_t Interval::signedFirst() const { return SignExtend64(First, 8 * Size); }

Bounds Interval::from(Wide Lowest) const {
  const Wide Low = Lowest + ((First - uint64_t(Lowest)) & maskOf(Size));
  if (Low + Span < Lowest + modulus())
    return {Low, Low + Span, Stride};
  const uint64_t Step = lowestBit(Stride);
  const Wide Start = Lowest + (uint64_t(Low - Lowest) & (Step - 1));
  return {Start, Start + modulus() - Step, Step};
}

Bounds Interval::asUnsigned() const { return from(0); }
Bounds Interval::asSigned() const { return from(-modulus() / 2); }

bool Interval::contains(const Interval &Other) const {
  const uint64_t Distance = (Other.First - First) & maskOf(Size);
  if (isExact())
    return Other.isExact() && Distance == 0;
  if (Stride != 1 && (Distance % Stride || Other.Stride % Stride))
    return false;
  return isCycle() || Wide(Distance) + Other.Span <= Span;
}

Interval Interval::join(const Interval &Other) const {
  if (contains(Other))
    return *this;
  auto Cover = [](const Interval &A, const Interval &B) {
    const uint64_t Distance = (B.First - A.First) & maskOf(A.Size);
    const Wide Span = std::max<Wide>(A.Span, Wide(Distance) + B.Span);
    const uint64_t Stride = std::gcd(std::gcd(A.Stride, B.Stride), Distance);
    return of({A.First, A.First + Span, Stride}, A.Size);
  };
  const Interval Upwards = Cover(*this, Other), Downwards = Cover(Other, *this);
  return Upwards.Span <= Downwards.Span ? Upwards : Downwards;
}

std::optional<Interval> Interval::meet(const Interval &Other) const {
  if (Other.isCycle())
    return *this;
  const uint64_t Step = std::max<uint64_t>(Stride, 1);
  // Counted from First, Other lies once at Start and once a turn earlier.
  const Wide Start = (Other.First - First) & maskOf(Size);
  std::optional<Interval> Result;
  for (const Wide Low : {Start - modulus(), Start}) {
    const Wide High = std::min<Wide>(Low + Other.Span, Span);
    if (High < 0 || Low > High)
      continue;
    const Wide Begin =
        Wide(divideCeil(uint64_t(std::max<Wide>(Low, 0)), Step)) * Step;
    const Wide End = alignDown(uint64_t(High), Step);
    if (Begin > End)
      continue;
    const Interval Piece = of({First + Begin, First + End, Stride}, Size);
    Result = Result ? Result->join(Piece) : Piece;
  }
  return Result;
}

std::optional<Interval> Interval::without(uint64_t Number) const {
  const uint64_t Mask = maskOf(Size);
  if (!contains(exactly(Number, Size)))
    return *this;
  if (isExact())
    return std::nullopt;
  if ((Number & Mask) == First || isCycle())
    return Interval((Number + Stride) & Mask, Span - Stride, Stride, Size);
  if ((Number & Mask) == last())
    return Interval(First, Span - Stride, Stride, Size);
  return *this;
}

Interval Interval::extendUp(uint64_t Distance) const {
  const Wide High = Wide(First) + Span + alignDown(Distance, Stride);
  return of({First, High, Stride}, Size);
}

Interval Interval::extendDown(uint64_t Distance) const {
  return -(-*this).extendUp(Distance);
}

Interval Interval::operator-() const {
  return {-last() & maskOf(Size), Span, Stride, Size};
}

Interval Interval::operator+(const Interval &Other) const {
  const Wide Low = Wide(First) + Other.First;
  return of({Low, Low + Span + Other.Span, std::gcd(Stride, Other.Stride)},
            Size);
}

Interval Interval::operator*(const Interval &Other) const {
  if (isExact() && !Other.isExact())
    return Other * *this;
  if (Other.isExact()) {
    const uint64_t Factor = Other.First, Low = First * Factor;
    if (Other.signedFirst() < 0 && !(-Other == Other))
      return -(*this * -Other);
    if (Wide(Span) * Factor <= maskOf(Size))
      return of({Low, Low + Wide(Span) * Factor, Stride * Factor}, Size);
    return of({Low, Low + modulus(), lowestBit(Stride * Factor)}, Size);
  }
  const Bounds A = asUnsigned(), B = Other.asUnsigned();
  if (A.High > UINT32_MAX || B.High > UINT32_MAX)
    return any(Size);
  return of({A.Low * B.Low, A.High * B.High, 1}, Size);
}

uint64_t Interval::possibleBits() const {
  if (isExact())
    return First;
  const uint64_t Varying = -lowestBit(Stride);
  const uint64_t Highest = asUnsigned().High;
  return (maskTrailingOnes<uint64_t>(bit_width(Highest)) & Varying) |
         (First & ~Varying);
}

/// The numbers up to Highest that have no bits but these.
static Interval withinBits(uint64_t Bits, uint64_t Highest, unsigned Size) {
  if (!Bits)
    return Interval::exactly(0, Size);
  const uint64_t Stride = lowestBit(Bits);
  return Interval::of({0, std::min(Bits, Highest) & -Stride, Stride}, Size);
}

Interval Interval::operator&(const Interval &Other) const {
  if (isExact() && !Other.isExact())
    return Other & *this;
  const Bounds Own = asUnsigned();
  if (Other.isExact()) {
    const uint64_t Mask = Other.First, Unit = lowestBit(Mask);
    const uint64_t Varying = -lowestBit(Stride);
    if (!(Mask & Varying))
      return exactly(First & Mask, Size);
    if (!(possibleBits() & ~Mask))
      return *this;
    // A run of ones rounds down, as long as the bits above it do not vary.
    const unsigned Width = bit_width(Mask);
    if (isShiftedMask_64(Mask) && Own.Low >> Width == Own.High >> Width) {
      const uint64_t Step = Own.Stride % Unit ? Unit : Own.Stride;
      return of({uint64_t(Own.Low) & Mask, uint64_t(Own.High) & Mask, Step},
                Size);
    }
  }
  return withinBits(possibleBits() & Other.possibleBits(),
                    std::min(Own.High, Other.asUnsigned().High), Size);
}

Interval Interval::operator|(const Interval &Other) const {
  if (isExact() && Other.isExact())
    return exactly(First | Other.First, Size);
  if (!(possibleBits() & Other.possibleBits()))
    return *this + Other;
  return withinBits(possibleBits() | Other.possibleBits(), UINT64_MAX, Size);
}

Interval Interval::operator^(const Interval &Other) const {
  if (isExact() && Other.isExact())
    return exactly(First ^ Other.First, Size);
  const Interval Ones = exactly(UINT64_MAX, Size);
  if (Other == Ones)
    return -*this + Ones;
  return *this | Other;
}

Interval Interval::shiftLeft(const Interval &Count) const {
  if (!Count.isExact())
    return any(Size);
  if (Count.First >= 8 * uint64_t(Size))
    return exactly(0, Size);
  return *this * exactly(uint64_t(1) << Count.First, Size);
}

Interval Interval::shiftRight(const Interval &Count, bool Signed) const {
  const Bounds Own = Signed ? asSigned() : asUnsigned();
  if (!Count.isExact())
    return of({std::min<Wide>(Own.Low, 0), std::max<Wide>(Own.High, 0), 1},
              Size);
  const unsigned By = std::min<uint64_t>(Count.First, 64);
  const bool KeepsStride = Wide(Own.Stride) >> By << By == Own.Stride;
  return of({Own.Low >> By, Own.High >> By,
             KeepsStride ? uint64_t(Wide(Own.Stride) >> By) : 1},
            Size);
}

Interval Interval::rotateRight(const Interval &Count) const {
  if (!Count.isExact())
    return any(Size);
  const unsigned Bits = 8 * Size, By = Count.First % Bits;
  return shiftRight(exactly(By, 8), /*Signed=*/false) |
         shiftLeft(exactly(Bits - By, 8));
}

} // namespace onsoc::verifier
