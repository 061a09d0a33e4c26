// Ascon-128's encryption: a struct, a run-time round count, and a partial last
// block.

// entry: ascon_encrypt(output*, public*, 21, secret*)
// expect: confined

#include "../prelude.h"

struct ascon {
  u64 x[5];
};

static NOINLINE void permute(struct ascon *state, int rounds) {
  static const int turns[5][2] = {
      {19, 28}, {61, 39}, {1, 6}, {10, 17}, {7, 41}};
  u64 *x = state->x, t[5];
  for (int round = 12 - rounds; round < 12; round++) {
    x[2] ^= (15 - round) << 4 | round;
    x[0] ^= x[4], x[4] ^= x[3], x[2] ^= x[1];
    for (int i = 0; i < 5; i++)
      t[i] = x[i] ^ (~x[(i + 1) % 5] & x[(i + 2) % 5]);
    t[1] ^= t[0], t[0] ^= t[4], t[3] ^= t[2], t[2] = ~t[2];
    for (int i = 0; i < 5; i++)
      x[i] = t[i] ^ rotr_u64(t[i], turns[i][0]) ^ rotr_u64(t[i], turns[i][1]);
  }
}

void ascon_encrypt(ONSOC_OUTPUT u8 *out, const u8 *in, size_t size,
                   ONSOC_SECRET const u64 key[2]) {
  struct ascon s = {{0x80400c0600000000, key[0], key[1]}};
  permute(&s, 12);
  s.x[3] ^= key[0], s.x[4] ^= key[1] ^ 1;
  for (; size >= 8; size -= 8, in += 8) {
    s.x[0] ^= __builtin_bswap64(load_u64(in));
    out = store_u64(out, __builtin_bswap64(s.x[0]));
    permute(&s, 6);
  }
  for (size_t i = 0; i < size; i++) {
    s.x[0] ^= (u64)in[i] << (56 - 8 * i);
    *out++ = s.x[0] >> (56 - 8 * i);
  }
  s.x[0] ^= (u64)0x80 << (56 - 8 * size);
  s.x[1] ^= key[0], s.x[2] ^= key[1];
  permute(&s, 12);
  out = store_u64(out, __builtin_bswap64(s.x[3] ^ key[0]));
  store_u64(out, __builtin_bswap64(s.x[4] ^ key[1]));
}
