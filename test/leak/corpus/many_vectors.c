// Fifteen vectors live through a loop that needs more registers for its own
// work, as with the round keys of AES-256. Some wait in general registers.

// entry: chain(output*, public*, 3, secret*)
// machines: avx2 aarch64
// expect: confined

#include "../prelude.h"

void chain(ONSOC_OUTPUT u8 *out, const u8 *in, size_t blocks,
           ONSOC_SECRET const u8 *key) {
  u32x4 keys[15];
  for (int i = 0; i < 15; i++)
    keys[i] = load_u32x4(key + 16 * i);
  for (size_t n = 0; n < blocks; n++) {
    u32x4 state = load_u32x4(in + 16 * n);
    for (int i = 0; i < 15; i++)
      state = (state ^ state >> 3) + keys[i];
    out = store_u32x4(out, state);
  }
}
