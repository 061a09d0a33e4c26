// SHA-1's compression: an 80-word schedule, and a round function chosen by the
// counter.

// entry: sha1_block(output*, secret*, secret*)
// expect: confined

#include "../prelude.h"

void sha1_block(ONSOC_OUTPUT u32 *next, ONSOC_SECRET const u32 *state,
                ONSOC_SECRET const u8 *block) {
  u32 w[80], a = state[0], b = state[1], c = state[2], d = state[3],
             e = state[4];
  for (int t = 0; t < 16; t++)
    w[t] = __builtin_bswap32(load_u32(block + 4 * t));
  for (int t = 16; t < 80; t++)
    w[t] = rotl_u32(w[t - 3] ^ w[t - 8] ^ w[t - 14] ^ w[t - 16], 1);
  for (int t = 0; t < 80; t++) {
    u32 f;
    if (t < 20)
      f = ((b & c) | (~b & d)) + 0x5a827999;
    else if (t < 40)
      f = (b ^ c ^ d) + 0x6ed9eba1;
    else if (t < 60)
      f = ((b & c) | (b & d) | (c & d)) + 0x8f1bbcdc;
    else
      f = (b ^ c ^ d) + 0xca62c1d6;
    f += rotl_u32(a, 5) + e + w[t];
    e = d, d = c, c = rotl_u32(b, 30), b = a, a = f;
  }
  const u32 sum[5] = {state[0] + a, state[1] + b, state[2] + c, state[3] + d,
                      state[4] + e};
  __builtin_memcpy(next, sum, sizeof sum);
}
