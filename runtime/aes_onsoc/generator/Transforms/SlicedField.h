//===- SlicedField.h - The field in which circuits invert -------*- C++ -*-===//
//
// It is a tower of normal bases (Canright, "A Very Compact S-Box for AES",
// CHES 2005). Each field's basis is a conjugate pair whose sum is 1: W and W^2
// in GF(4), Z and Z^4 in GF(16), Y and Y^16 in GF(256). Then
//
//   1 / (aY + bY^16) = (bY + aY^16) / (ab + Y^17 (a + b)^2)
//
// The divisor is the norm. An OR in place of one of the ANDs of ab adds a bit
// of a + b for nothing, and so does most of the work of the norm's other term.
//
//===----------------------------------------------------------------------===//

#ifndef ONSOC_AES_TRANSFORMS_SLICEDFIELD_H
#define ONSOC_AES_TRANSFORMS_SLICEDFIELD_H

#include "runtime/aes_onsoc/generator/Transforms/XorNetwork.h"

namespace onsoc::aes::sliced {

using Elements = llvm::SmallVector<uint8_t, 17>;

/// A root of z^4 + z + 1. W is its norm.
inline constexpr uint8_t Z = 0x5c;

/// Each of \p Inner times each of \p Outer.
Elements products(llvm::ArrayRef<uint8_t> Outer, llvm::ArrayRef<uint8_t> Inner);
Elements nibbleBasis();
/// What each of Karatsuba's nine ANDs adds to a product in GF(16).
Elements productWeights();
/// Writes each of \p Values in \p Basis.
Elements coordinates(llvm::ArrayRef<uint8_t> Values,
                     llvm::ArrayRef<uint8_t> Basis);

/// How to compute the norm, for one choice of Y.
class Norm {
public:
  static Norm findSmallest(uint8_t Y);

  /// Those beyond the product's own.
  size_t countGates() const;
  /// Stands for AND number \p Index of the nine.
  mlir::Value term(Emitter &B, unsigned Index, mlir::Value OfLow,
                   mlir::Value OfHigh) const;
  /// Adds to \p Sum what the nine terms leave out.
  Planes addRest(Emitter &B, Planes Sum, mlir::ValueRange Low,
                 mlir::ValueRange High) const;

private:
  Norm(unsigned Ors, Elements Rest) : Ors(Ors), Rest(std::move(Rest)) {}

  /// Which of the nine terms are ORs.
  unsigned Ors;
  /// What each bit of a + b must then still add.
  Elements Rest;
};

template <typename Range> auto takeSmallest(const Range &Candidates) {
  return *llvm::min_element(Candidates, [](const auto &L, const auto &R) {
    return L.countGates() < R.countGates();
  });
}

template <typename Op>
Planes zipWith(Emitter &B, mlir::ValueRange Left, mlir::ValueRange Right) {
  Planes Results;
  for (auto [First, Second] : llvm::zip_equal(Left, Right))
    Results.push_back(Op::create(B, First, Second));
  return Results;
}

} // namespace onsoc::aes::sliced

#endif // ONSOC_AES_TRANSFORMS_SLICEDFIELD_H
