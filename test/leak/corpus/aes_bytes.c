// AES-128 on bytes, with a computed S-box: many narrow values, in deep loops.

// entry: aes_encrypt(output*, public*, secret*, 2)
// expect: confined

#include "../prelude.h"

static u8 twice(u8 x) { return x << 1 ^ (0x1b & -(x >> 7)); }

static u8 multiply(u8 a, u8 b) {
  u8 product = 0;
  for (int i = 0; i < 8; i++, a = twice(a))
    product ^= a & -(b >> i & 1);
  return product;
}

static u8 substitute(u8 x) {
  u8 inverse = 1;
  for (int i = 0; i < 7; i++)
    x = multiply(x, x), inverse = multiply(inverse, x);
  return inverse ^ rotl_u8(inverse, 1) ^ rotl_u8(inverse, 2) ^
         rotl_u8(inverse, 3) ^ rotl_u8(inverse, 4) ^ 0x63;
}

void aes_encrypt(ONSOC_OUTPUT u8 *out, const u8 *in, ONSOC_SECRET const u8 *key,
                 int rounds) {
  u8 state[16], k[16], t[16], constant = 1;
  for (int i = 0; i < 16; i++)
    k[i] = key[i], state[i] = in[i] ^ k[i];
  for (int round = 1; round <= rounds; round++) {
    for (int i = 0; i < 4; i++)
      k[i] ^= substitute(k[12 + (i + 1) % 4]);
    k[0] ^= constant, constant = twice(constant);
    for (int i = 4; i < 16; i++)
      k[i] ^= k[i - 4];

    for (int i = 0; i < 16; i++)
      t[i] = substitute(state[5 * i % 16]);
    for (int i = 0; i < 16; i++) {
      const u8 *column = t + i / 4 * 4;
      state[i] = t[i] ^ k[i];
      if (round < rounds)
        state[i] ^= column[0] ^ column[1] ^ column[2] ^ column[3] ^
                    twice(t[i] ^ column[(i + 1) % 4]);
    }
  }
  __builtin_memcpy(out, state, sizeof state);
}
