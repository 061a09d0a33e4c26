//===- Cipher.cpp - The pad of a nonce, as it should be -------------------===//

#include "verifier/analysis/seal/Cipher.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/ADT/bit.h"

using namespace llvm;

namespace onsoc::verifier::seal {

static constexpr unsigned Rounds = 10;

/// In the field of FIPS 197.
static uint8_t multiply(uint8_t A, uint8_t B) {
  uint8_t Product = 0;
  for (; B; B >>= 1, A = A << 1 ^ (A & 0x80 ? 0x1b : 0))
    Product ^= B & 1 ? A : 0;
  return Product;
}

static uint8_t subByte(uint8_t X) {
  // X to the 254th is X^2 * X^4 * ... * X^128.
  uint8_t Inverse = 1;
  for ([[maybe_unused]] const int Squaring : seq(7)) {
    X = multiply(X, X);
    Inverse = multiply(Inverse, X);
  }
  uint8_t Result = 0x63;
  for (const int Bits : seq(5))
    Result ^= rotl(Inverse, Bits);
  return Result;
}

static std::array<Bytes, Rounds> expandZeroKey() {
  std::array<Bytes, Rounds> Keys;
  std::array<uint8_t, BlockSize> Key = {};
  uint8_t RoundConstant = 1;
  for (Bytes &Next : Keys) {
    for (const unsigned I : seq(BlockSize)) {
      Key[I] ^= I < 4 ? subByte(Key[12 + (I + 1) % 4]) ^ (I ? 0 : RoundConstant)
                      : Key[I - 4];
      Next.push_back(Byte::of(Key[I]));
    }
    RoundConstant = multiply(RoundConstant, 2);
  }
  return Keys;
}

Bytes padOf(Algebra &Formulas, Span Key, Span Nonce, const Sum &Address) {
  static const std::array<Bytes, Rounds> RoundKeys = expandZeroKey();
  Bytes State(Nonce);
  State.append(Formulas.word(Address));
  State = exclusiveOr(State, Key);
  for (const Bytes &RoundKey : RoundKeys) {
    State = Formulas.substitute(State);
    if (&RoundKey != &RoundKeys.back())
      State = Formulas.mixColumns(State);
    State = exclusiveOr(State, RoundKey);
  }
  return exclusiveOr(State, Key);
}

} // namespace onsoc::verifier::seal
