// Salsa20 with a byte array for the key stream, used up to a run-time length.

// entry: salsa20_xor(output*, public*, 77, secret*)
// expect: confined

#include "../prelude.h"

static void core(u8 stream[64], const u32 input[16]) {
  static const u8 quarters[8][4] = {
      {0, 4, 8, 12}, {5, 9, 13, 1}, {10, 14, 2, 6}, {15, 3, 7, 11},
      {0, 1, 2, 3},  {5, 6, 7, 4},  {10, 11, 8, 9}, {15, 12, 13, 14}};
  u32 x[16];
  __builtin_memcpy(x, input, sizeof x);
  for (int round = 20; round > 0; round -= 2)
    for (int i = 0; i < 8; i++) {
      const u8 *q = quarters[i];
      x[q[1]] ^= rotl_u32(x[q[0]] + x[q[3]], 7);
      x[q[2]] ^= rotl_u32(x[q[1]] + x[q[0]], 9);
      x[q[3]] ^= rotl_u32(x[q[2]] + x[q[1]], 13);
      x[q[0]] ^= rotl_u32(x[q[3]] + x[q[2]], 18);
    }
  for (int i = 0; i < 64; i++)
    stream[i] = (x[i / 4] + input[i / 4]) >> 8 * (i % 4);
}

void salsa20_xor(ONSOC_OUTPUT u8 *out, const u8 *in, size_t size,
                 ONSOC_SECRET const u8 *key) {
  u32 input[16] = {
      [0] = 0x61707865, [5] = 0x3320646e, [10] = 0x79622d32, [15] = 0x6b206574};
  u8 stream[64];
  __builtin_memcpy(input + 1, key, 16);
  __builtin_memcpy(input + 11, key + 16, 16);
  while (size) {
    const size_t part = size < 64 ? size : 64;
    core(stream, input);
    for (size_t i = 0; i < part; i++)
      out[i] = in[i] ^ stream[i];
    input[8]++;
    out += part, in += part, size -= part;
  }
  wipe_behind_barrier(stream, sizeof stream);
  wipe_behind_barrier(input, sizeof input);
}
