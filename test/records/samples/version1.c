// The objects beside this file have version 1 of the annotation section. They
// stand for what users have stored, so they are never built again. Each came
// from the onsoc-cc of commit efe8761, with the flags of tools/targets.py:
//
//   onsoc-cc FLAGS -O2 -fPIC -c version1.c -o version1-TARGET.o

#include <onsoc.h>

typedef unsigned word;

struct context {
  word rounds;
  ONSOC_SECRET word key[4];
};

ONSOC_SECRET word old_master[2];

ONSOC_SECRET word old_mix(ONSOC_SECRET word value);

void old_cipher(ONSOC_OUTPUT word *out, const word *in, unsigned long blocks,
                ONSOC_SECRET const word *key) {
  for (unsigned long i = 0; i < blocks; i++) {
    word left = in[2 * i], right = in[2 * i + 1];
    for (word round = 0; round < 32; round++) {
      left += (right << 4 ^ right >> 5) + key[round & 3];
      right += (left << 4 ^ left >> 5) + round;
    }
    out[2 * i] = left;
    out[2 * i + 1] = right;
  }
}

ONSOC_OUTPUT word old_field(const struct context *context) {
  return context->key[1] * context->rounds;
}

void old_local(word *log, const volatile word *device) {
  ONSOC_SECRET word seed = *device;
  *log = onsoc_declassify(seed * seed == 9);
}

void old_global(ONSOC_OUTPUT word *out) { *out = old_master[1] * 5; }

ONSOC_OUTPUT word old_table(ONSOC_ONCHIP const word *table, double unused,
                            ONSOC_SECRET word index) {
  (void)unused;
  return table[index & 255];
}

ONSOC_OUTPUT word old_caller(ONSOC_SECRET word key) {
  return old_mix(key + 1) >> 3;
}

ONSOC_ALLOW("store") void old_leak(word *log, ONSOC_SECRET word key) {
  *log = key;
}

ONSOC_ALLOW("store") void old_field_leak(word *log, const struct context *c) {
  *log = c->key[2];
}
