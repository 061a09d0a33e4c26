// Xoodoo on vectors, in a union whose bytes absorb and squeeze.

// entry: xoodoo_mac(output*, public*, 30, secret*)
// expect: confined

#include "../prelude.h"

union state {
  u32x4 plane[3];
  u8 byte[48];
};

static u32x4 turn(u32x4 plane, int bits) {
  return plane << bits | plane >> (32 - bits);
}

static void permute(union state *state) {
  static const u16 constants[12] = {0x58, 0x38, 0x3c0, 0xd0, 0x120, 0x14,
                                    0x60, 0x2c, 0x380, 0xf0, 0x1a0, 0x12};
  u32x4 *a = state->plane;
  for (int round = 0; round < 12; round++) {
    u32x4 p = a[0] ^ a[1] ^ a[2];
    p = __builtin_shufflevector(p, p, 3, 0, 1, 2);
    for (int y = 0; y < 3; y++)
      a[y] ^= turn(p, 5) ^ turn(p, 14);
    a[1] = __builtin_shufflevector(a[1], a[1], 3, 0, 1, 2);
    a[2] = turn(a[2], 11);
    a[0][0] ^= constants[round];
    for (int y = 0; y < 3; y++)
      a[y] ^= ~a[(y + 1) % 3] & a[(y + 2) % 3];
    a[1] = turn(a[1], 1);
    a[2] = turn(__builtin_shufflevector(a[2], a[2], 2, 3, 0, 1), 8);
  }
}

void xoodoo_mac(ONSOC_OUTPUT u8 *tag, const u8 *message, size_t size,
                ONSOC_SECRET const u8 *key) {
  union state state = {{load_u32x4(key)}};
  size_t used = 16;
  for (size_t i = 0; i < size; i++) {
    state.byte[used++] ^= message[i];
    if (used == 44)
      permute(&state), used = 0;
  }
  state.byte[used] ^= 1;
  permute(&state);
  for (int i = 0; i < 16; i++)
    tag[i] = state.byte[i];
}
