// Simon32/64 decryption: 16-bit words, and round keys used in reverse.

// entry: simon_decrypt(secret*, 123456789) -> output
// expect: confined

#include "../prelude.h"

enum { ROUNDS = 32 };

ONSOC_OUTPUT word simon_decrypt(ONSOC_SECRET const u16 key[4], u32 block) {
  const u64 z = 0x19c3522fb386a45f;
  u16 k[ROUNDS], x = block >> 16, y = block;
  __builtin_memcpy(k, key, 4 * sizeof *k);
  for (int i = 4; i < ROUNDS; i++) {
    const u16 t = rotr_u16(k[i - 1], 3) ^ k[i - 3];
    k[i] = ~k[i - 4] ^ t ^ rotr_u16(t, 1) ^ (z >> (i - 4) & 1) ^ 3;
  }
  for (int i = ROUNDS - 1; i >= 0; i--) {
    const u16 t = x ^ (rotl_u16(y, 1) & rotl_u16(y, 8)) ^ rotl_u16(y, 2) ^ k[i];
    x = y, y = t;
  }
  return (u32)x << 16 | y;
}
