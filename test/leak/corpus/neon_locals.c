// Each form of NEON's loads and stores, on local arrays.

// entry: shuffle(output*, 21, secret*)
// expect: confined
// machines: aarch64 arm thumb

#include "../prelude.h"

#include <arm_neon.h>

void shuffle(ONSOC_OUTPUT u8 *out, size_t size, ONSOC_SECRET const u32 *key) {
  u32 words[12], mixed[12];
  for (int i = 0; i < 12; i++)
    words[i] = key[i] + i;
  uint32x4x3_t columns = vld3q_u32(words);
  columns.val[1] ^= vld1q_u32(words + 1);
  vst1q_u32_x3(mixed, columns);
  vst2q_u32(words, vld1q_u32_x2(mixed + 4));
  vst1q_u32(words + 8, columns.val[0]);
  for (size_t i = 0; i < size; i++)
    out[i] = ((const u8 *)words)[7 * i % sizeof words];
}
