// Keccak-f[1600] in its compact form: 200 bytes of state, and 40 more at times.

// entry: keccak_squeeze(output*, secret*)
// expect: confined
// machines: x86_64 avx2 aarch64

#include "../prelude.h"

static void permute(u64 a[25]) {
  static const u8 lanes[24] = {10, 7,  11, 17, 18, 3, 5,  16, 8,  21, 24, 4,
                               15, 23, 19, 13, 12, 2, 20, 14, 22, 9,  6,  1};
  u8 lfsr = 1;
  for (int round = 0; round < 24; round++) {
    u64 c[5];
    for (int x = 0; x < 5; x++)
      c[x] = a[x] ^ a[x + 5] ^ a[x + 10] ^ a[x + 15] ^ a[x + 20];
    for (int x = 0; x < 5; x++)
      for (int y = 0; y < 25; y += 5)
        a[y + x] ^= c[(x + 4) % 5] ^ rotl_u64(c[(x + 1) % 5], 1);

    u64 carried = a[1];
    for (int t = 0; t < 24; t++) {
      const u64 displaced = a[lanes[t]];
      a[lanes[t]] = rotl_u64(carried, (t + 1) * (t + 2) / 2);
      carried = displaced;
    }

    for (int y = 0; y < 25; y += 5) {
      __builtin_memcpy(c, a + y, sizeof c);
      for (int x = 0; x < 5; x++)
        a[y + x] ^= ~c[(x + 1) % 5] & c[(x + 2) % 5];
    }

    for (int j = 0; j < 7; j++) {
      a[0] ^= (u64)(lfsr & 1) << ((1 << j) - 1);
      lfsr = lfsr << 1 ^ (lfsr >> 7) * 0x71;
    }
  }
}

void keccak_squeeze(ONSOC_OUTPUT u8 *out, ONSOC_SECRET const u8 *seed) {
  u64 state[25] = {[4] = 0x1f, [16] = 1ull << 63};
  __builtin_memcpy(state, seed, 32);
  permute(state);
  __builtin_memcpy(out, state, 64);
}
