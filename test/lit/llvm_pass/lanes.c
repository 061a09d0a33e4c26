// Lanes of a secret vector are picked in registers, and in the source's order:
// put off, they would keep every version of the vector live.
// TARGETS: all
// RUN: onsoc-cc %target -O2 -c %s -o %t.o && onsoc-verify %t.o

#include <onsoc.h>
#include <stdint.h>

typedef uint32_t words __attribute__((vector_size(16)));
typedef uint8_t bytes __attribute__((vector_size(16)));

ONSOC_OUTPUT uint64_t chain(ONSOC_SECRET const words *key, unsigned lane) {
  words v = key[0];
  uint64_t sum[4] = {1, 2, 3, 4};
  for (int i = 0; i < 40; i++) {
    v -= v * (words){v[i % 4], v[0], v[lane % 4], lane};
    sum[1] ^= sum[i % 4] + ((uint64_t)v[(i + 3) % 4] * (uint32_t)sum[0] >> 26);
  }
  return sum[1];
}

ONSOC_SECRET bytes permute(ONSOC_SECRET bytes v, unsigned to) {
  v[to % 16] = v[v[3] % 16] + v[9] + v[14];
  return v;
}
