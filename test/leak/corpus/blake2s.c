// Keyed BLAKE2s's first block: message words chosen through a constant table.

// entry: blake2s_key(output*, secret*, 32)
// expect: confined

#include "../prelude.h"

static const u32 iv[8] = {0x6a09e667, 0xbb67ae85, 0x3c6ef372, 0xa54ff53a,
                          0x510e527f, 0x9b05688c, 0x1f83d9ab, 0x5be0cd19};
static const u8 sigma[10][16] = {
    {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15},
    {14, 10, 4, 8, 9, 15, 13, 6, 1, 12, 0, 2, 11, 7, 5, 3},
    {11, 8, 12, 0, 5, 2, 15, 13, 10, 14, 3, 6, 7, 1, 9, 4},
    {7, 9, 3, 1, 13, 12, 11, 14, 2, 6, 5, 10, 4, 0, 15, 8},
    {9, 0, 5, 7, 2, 4, 10, 15, 14, 1, 11, 12, 6, 8, 3, 13},
    {2, 12, 6, 10, 0, 11, 8, 3, 4, 13, 7, 5, 15, 14, 1, 9},
    {12, 5, 1, 15, 14, 13, 4, 10, 0, 7, 6, 3, 9, 2, 8, 11},
    {13, 11, 7, 14, 12, 1, 3, 9, 5, 0, 15, 4, 8, 6, 2, 10},
    {6, 15, 14, 9, 11, 3, 0, 8, 12, 2, 13, 7, 1, 4, 10, 5},
    {10, 2, 8, 4, 7, 6, 1, 5, 15, 11, 9, 14, 3, 12, 13, 0}};

static void mix(u32 *a, u32 *b, u32 *c, u32 *d, u32 x, u32 y) {
  *a += *b + x, *d = rotr_u32(*d ^ *a, 16);
  *c += *d, *b = rotr_u32(*b ^ *c, 12);
  *a += *b + y, *d = rotr_u32(*d ^ *a, 8);
  *c += *d, *b = rotr_u32(*b ^ *c, 7);
}

void blake2s_key(ONSOC_OUTPUT u32 *digest, ONSOC_SECRET const u8 *block,
                 u32 key_size) {
  u32 h[8], m[16], v[16];
  __builtin_memcpy(m, block, sizeof m);
  __builtin_memcpy(h, iv, sizeof h);
  h[0] ^= 0x01010020 ^ key_size << 8;
  for (int i = 0; i < 8; i++)
    v[i] = h[i], v[8 + i] = iv[i];
  v[12] ^= 64, v[14] = ~v[14];
  for (int round = 0; round < 10; round++)
    for (int i = 0; i < 8; i++) {
      const int column = i % 4, slant = i / 4;
      mix(&v[column], &v[4 + (column + slant) % 4],
          &v[8 + (column + 2 * slant) % 4], &v[12 + (column + 3 * slant) % 4],
          m[sigma[round][2 * i]], m[sigma[round][2 * i + 1]]);
    }
  for (int i = 0; i < 8; i++)
    digest[i] = h[i] ^ v[i] ^ v[8 + i];
}
