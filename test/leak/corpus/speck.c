// Speck64/128: all 27 round keys in an array, used for any number of blocks.

// entry: speck_ecb(output*, public*, 3, secret*)
// expect: confined

#include "../prelude.h"

enum { ROUNDS = 27 };

static void round_function(u32 *x, u32 *y, u32 key) {
  *x = (rotr_u32(*x, 8) + *y) ^ key;
  *y = rotl_u32(*y, 3) ^ *x;
}

void speck_ecb(ONSOC_OUTPUT u32 *out, const u32 *in, size_t blocks,
               ONSOC_SECRET const u32 key[4]) {
  u32 round_keys[ROUNDS], k = key[0], l[3] = {key[1], key[2], key[3]};
  for (int i = 0; i < ROUNDS; i++) {
    round_keys[i] = k;
    round_function(&l[i % 3], &k, i);
  }
  for (size_t n = 0; n < blocks; n++) {
    u32 y = in[2 * n], x = in[2 * n + 1];
    for (int i = 0; i < ROUNDS; i++)
      round_function(&x, &y, round_keys[i]);
    out[2 * n] = y, out[2 * n + 1] = x;
  }
}
