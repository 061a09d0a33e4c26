// MD5's compression, with the caller's constants: a switch, and rotations from
// a table.

// entry: md5_block(output*, secret*, public*)
// expect: confined

#include "../prelude.h"

void md5_block(ONSOC_OUTPUT u32 *digest, ONSOC_SECRET const u8 *block,
               const u32 sines[64]) {
  static const u8 shifts[4][4] = {
      {7, 12, 17, 22}, {5, 9, 14, 20}, {4, 11, 16, 23}, {6, 10, 15, 21}};
  static const u32 initial[4] = {0x67452301, 0xefcdab89, 0x98badcfe,
                                 0x10325476};
  u32 m[16], a = initial[0], b = initial[1], c = initial[2], d = initial[3];
  for (int i = 0; i < 16; i++)
    m[i] = load_u32(block + 4 * i);
  for (unsigned i = 0; i < 64; i++) {
    u32 f, g;
    switch (i / 16) {
    case 0:
      f = (b & c) | (~b & d), g = i;
      break;
    case 1:
      f = (d & b) | (~d & c), g = 5 * i + 1;
      break;
    case 2:
      f = b ^ c ^ d, g = 3 * i + 5;
      break;
    default:
      f = c ^ (b | ~d), g = 7 * i;
    }
    f += a + sines[i] + m[g % 16];
    a = d, d = c, c = b;
    b += rotl_u32(f, shifts[i / 16][i % 4]);
  }
  digest[0] = initial[0] + a, digest[1] = initial[1] + b;
  digest[2] = initial[2] + c, digest[3] = initial[3] + d;
  wipe_through_volatile(m, sizeof m);
}
