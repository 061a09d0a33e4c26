// GHASH a bit at a time, with masks and with structs passed by value.

// entry: ghash(output*, secret*, public*, 2)
// expect: confined

#include "../prelude.h"

typedef struct {
  u64 half[2];
} element;

static element multiply(element x, element v) {
  element z = {{0, 0}};
  for (int i = 0; i < 128; i++) {
    const u64 add = -(x.half[i / 64] >> (63 - i % 64) & 1),
              wrap = -(v.half[1] & 1);
    z.half[0] ^= v.half[0] & add;
    z.half[1] ^= v.half[1] & add;
    v.half[1] = v.half[1] >> 1 | v.half[0] << 63;
    v.half[0] = v.half[0] >> 1 ^ (wrap & 0xe1ull << 56);
  }
  return z;
}

void ghash(ONSOC_OUTPUT element *tag, ONSOC_SECRET const element *key,
           const u8 *data, size_t blocks) {
  element sum = {{0, 0}};
  for (; blocks--; data += 16) {
    for (int i = 0; i < 2; i++)
      sum.half[i] ^= __builtin_bswap64(load_u64(data + 8 * i));
    sum = multiply(sum, *key);
  }
  *tag = sum;
}
