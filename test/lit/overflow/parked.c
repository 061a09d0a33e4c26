// What one helper leaves in an output for another to overwrite stays out of it,
// although helpers are not inlined in these modes.
// TARGETS: all
// RUN: %S/Inputs/compare %s %t "%run" "%stock-cc" %target %link -O2
// A refusal tries every strategy, which is slow, so one target stands for all.
// RUN: [ %arch != x86_64 ] || \
// RUN:   not onsoc-cc %target -O2 -fonsoc-overflow=onchip -DANYWHERE -c %s -o %t.o 2>&1 | FileCheck %s
// CHECK: error: {{.*}} [scratch]

#include <onsoc.h>
#include <string.h>

typedef unsigned char byte;
#define HELPER __attribute__((noinline)) static void

struct pool {
  byte bytes[2048];
  size_t drawn;
};

HELPER fill(struct pool *pool, const byte *key, const byte *salt) {
  for (size_t i = 0; i < sizeof pool->bytes; i++)
    pool->bytes[i] = key[i % 32] * (i | 1) + salt[i % 4];
}

HELPER draw(byte *to, size_t size, struct pool *pool) {
  for (size_t i = 0; i < size; i++)
    to[i] = pool->bytes[(pool->drawn + 61 * i) % sizeof pool->bytes];
  pool->drawn += size;
}

HELPER choose(byte *to, const byte *from, size_t size, byte mask) {
  for (size_t i = 0; i < size; i++)
    to[i] ^= mask & (to[i] ^ from[i]);
}

HELPER choice(byte *out, const byte *key, const byte *salt) {
  struct pool pool = {.drawn = salt[0]};
  byte other[32];
  fill(&pool, key, salt);
  draw(other, 32, &pool);
  draw(out, 32, &pool);
  choose(out, other, 32, key[3]);
}

HELPER sign_bit(byte *out, const byte *key, const byte *salt) {
  struct pool pool = {.drawn = salt[1]};
  fill(&pool, key, salt);
  draw(out, 32, &pool);
  fill(&pool, key, salt + 1);
#ifdef ANYWHERE
  out[salt[0] % 32] ^= pool.bytes[salt[2]] << 7;
#else
  out[31] ^= pool.bytes[salt[2]] << 7;
#endif
}

HELPER working_copy(byte *out, const byte *key, const byte *salt) {
  struct pool pool = {.drawn = salt[2]};
  memcpy(out, key, 32);
  out[0] &= 248;
  fill(&pool, out, salt);
  draw(out, 32, &pool);
}

int work(ONSOC_OUTPUT byte *out, ONSOC_SECRET const byte *key, const byte *in, size_t size) {
  choice(out, key, in + size);
  sign_bit(out + 32, key, in + size);
  working_copy(out + 64, key, in + size);
  return 0;
}
