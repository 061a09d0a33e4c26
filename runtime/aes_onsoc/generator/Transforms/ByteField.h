//===- ByteField.h - Arithmetic in AES's GF(2^8) ----------------*- C++ -*-===//

#ifndef ONSOC_AES_TRANSFORMS_BYTEFIELD_H
#define ONSOC_AES_TRANSFORMS_BYTEFIELD_H

#include <array>
#include <cstdint>

namespace onsoc::aes::gf {

uint8_t multiply(uint8_t A, uint8_t B);
uint8_t power(uint8_t Base, unsigned Exponent);

/// The S-box is linearMap(1 / x) + AffineConstant.
inline constexpr uint8_t AffineConstant = 0x63;
uint8_t linearMap(uint8_t Byte);
uint8_t inverseLinearMap(uint8_t Byte);

/// The field as pairs of nibbles, in which an inverse takes only lookups in
/// tables of 16 entries (Hamburg, "Accelerating AES with Vector Permute
/// Instructions", CHES 2009).
///
/// Let t be a root of t^2 + at + a, irreducible over the subfield GF(16). A
/// byte is x = it + k, with i and k in the subfield. With j = i + k and
///
///   u = j + 1 / (1/i + a/k)        v = i + 1 / (1/j + a/k)
///
/// its inverse is (1 + t/a + t/a^2) / u + (t/a^2) / v. Division by zero gives
/// Infinity, which survives the addition of a nibble, and looks up as zero.
class Tower {
public:
  static constexpr uint8_t Infinity = 0x80;

  Tower();

  /// i in the upper nibble and k in the lower. This is linear.
  uint8_t toNibbles(uint8_t Byte) const;
  /// 1/n and a/n, from a nibble to a nibble.
  uint8_t reciprocal(uint8_t Nibble) const { return divide(1, Nibble); }
  uint8_t aOver(uint8_t Nibble) const { return divide(A, Nibble); }
  /// The two terms of the inverse, as bytes.
  uint8_t termOfU(uint8_t Nibble) const;
  uint8_t termOfV(uint8_t Nibble) const;

private:
  uint8_t divide(uint8_t Numerator, uint8_t Nibble) const;

  /// The subfield's element for each nibble.
  std::array<uint8_t, 16> Subfield{};
  uint8_t T = 0, A = 0;
};

} // namespace onsoc::aes::gf

#endif // ONSOC_AES_TRANSFORMS_BYTEFIELD_H
