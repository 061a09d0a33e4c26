// SHA-512's compression, with the caller's constants: 192 bytes live, in 64-bit
// words.

// entry: sha512_block(output*, secret*, public*, public*)
// expect: confined

#include "../prelude.h"

static u64 sigma(u64 x, int first, int second) {
  return rotr_u64(x, first) ^ rotr_u64(x, second);
}

void sha512_block(ONSOC_OUTPUT u64 *digest, ONSOC_SECRET const u64 *block,
                  const u64 initial[8], const u64 constants[80]) {
  u64 w[16], s[8];
  __builtin_memcpy(s, initial, sizeof s);
  for (int t = 0; t < 16; t++)
    w[t] = __builtin_bswap64(block[t]);
  for (int t = 0; t < 80; t++) {
    if (t >= 16) {
      const u64 x = w[(t - 15) & 15], y = w[(t - 2) & 15];
      w[t & 15] += (sigma(x, 1, 8) ^ x >> 7) + w[(t - 7) & 15] +
                   (sigma(y, 19, 61) ^ y >> 6);
    }
    const u64 t1 = s[7] + (sigma(s[4], 14, 18) ^ rotr_u64(s[4], 41)) +
                   (s[6] ^ (s[4] & (s[5] ^ s[6]))) + constants[t] + w[t & 15];
    const u64 t2 = (sigma(s[0], 28, 34) ^ rotr_u64(s[0], 39)) +
                   ((s[0] & s[1]) | (s[2] & (s[0] | s[1])));
    __builtin_memmove(s + 1, s, 7 * sizeof *s);
    s[4] += t1;
    s[0] = t1 + t2;
  }
  for (int i = 0; i < 8; i++)
    digest[i] = initial[i] + s[i];
}
