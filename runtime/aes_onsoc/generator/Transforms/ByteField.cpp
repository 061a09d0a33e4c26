//===- ByteField.cpp - Arithmetic in AES's GF(2^8) ------------------------===//

#include "runtime/aes_onsoc/generator/Transforms/ByteField.h"

#include "llvm/ADT/bit.h"
#include "llvm/Support/ErrorHandling.h"

using namespace onsoc::aes;

uint8_t gf::multiply(uint8_t A, uint8_t B) {
  uint8_t Product = 0;
  for (; B; B >>= 1, A = A << 1 ^ (A & 0x80 ? 0x1b : 0))
    if (B & 1)
      Product ^= A;
  return Product;
}

uint8_t gf::power(uint8_t Base, unsigned Exponent) {
  uint8_t Result = 1;
  for (; Exponent; Exponent >>= 1, Base = multiply(Base, Base))
    if (Exponent & 1)
      Result = multiply(Result, Base);
  return Result;
}

/// Zero for zero.
static uint8_t invert(uint8_t Byte) { return gf::power(Byte, 254); }

uint8_t gf::linearMap(uint8_t Byte) {
  return Byte ^ llvm::rotl(Byte, 1) ^ llvm::rotl(Byte, 2) ^
         llvm::rotl(Byte, 3) ^ llvm::rotl(Byte, 4);
}

uint8_t gf::inverseLinearMap(uint8_t Byte) {
  return llvm::rotl(Byte, 1) ^ llvm::rotl(Byte, 3) ^ llvm::rotl(Byte, 6);
}

gf::Tower::Tower() {
  // 3 generates the field's 255 units, so its 17th power generates GF(16)'s.
  uint8_t Generator = power(3, 17);
  for (unsigned Nibble = 0; Nibble != 16; ++Nibble)
    for (unsigned Bit = 0; Bit != 4; ++Bit)
      if (Nibble >> Bit & 1)
        Subfield[Nibble] ^= power(Generator, Bit);

  // The other root is t^16, and their sum and their product are both a.
  do {
    ++T;
    A = T ^ power(T, 16);
  } while (A != power(T, 17));
}

uint8_t gf::Tower::toNibbles(uint8_t Byte) const {
  for (unsigned Pair = 0; Pair != 256; ++Pair)
    if ((multiply(Subfield[Pair >> 4], T) ^ Subfield[Pair & 15]) == Byte)
      return Pair;
  llvm_unreachable("t and 1 are a basis");
}

uint8_t gf::Tower::divide(uint8_t Numerator, uint8_t Nibble) const {
  if (Nibble == 0)
    return Infinity;
  return toNibbles(multiply(Numerator, invert(Subfield[Nibble])));
}

uint8_t gf::Tower::termOfU(uint8_t Nibble) const {
  uint8_t Factor = 1 ^ multiply(T, invert(A));
  return multiply(Factor, invert(Subfield[Nibble])) ^ termOfV(Nibble);
}

uint8_t gf::Tower::termOfV(uint8_t Nibble) const {
  return multiply(T, invert(multiply(multiply(A, A), Subfield[Nibble])));
}
