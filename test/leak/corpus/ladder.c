// A Montgomery ladder modulo 2^61 - 1: the exponent's bits swap two values by
// mask.

// entry: power(secret*, 31337) -> secret64
// expect: confined

#include "../prelude.h"

static const u64 prime = (1ull << 61) - 1;

static u64 fold(u64 x) { return (x & prime) + (x >> 61); }

static u64 multiply(u64 a, u64 b) {
  const u64 low = (u64)(u32)a * (u32)b, high = (a >> 32) * (b >> 32);
  const u64 middle = (a >> 32) * (u32)b + (b >> 32) * (u32)a;
  return fold(fold(low) + (high << 3) + (middle >> 29) + (middle << 35 >> 3));
}

static void swap_if(u64 pair[2], unsigned bit) {
  const u64 difference = (pair[0] ^ pair[1]) & -(u64)bit;
  pair[0] ^= difference, pair[1] ^= difference;
}

ONSOC_SECRET u64 power(ONSOC_SECRET const u8 *exponent, word base) {
  u8 e[32];
  __builtin_memcpy(e, exponent, sizeof e);
  e[0] &= 248, e[31] = (e[31] & 127) | 64;
  u64 pair[2] = {1, base};
  for (int i = 254; i >= 0; i--) {
    const unsigned bit = e[i >> 3] >> (i & 7) & 1;
    swap_if(pair, bit);
    pair[1] = multiply(pair[0], pair[1]);
    pair[0] = multiply(pair[0], pair[0]);
    swap_if(pair, bit);
  }
  return pair[0];
}
