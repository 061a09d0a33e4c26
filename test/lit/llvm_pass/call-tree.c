// A tree with a million leaves has one subroutine for each upper level.
// TARGETS: x86_64 aarch64 arm thumb
// RUN: onsoc-cc %target -O2 -c %s -o %t.o
// RUN: onsoc-verify %t.o | FileCheck %s
// RUN: llvm-size -A %t.o | awk '$1 == ".text" { exit $2 > 20000 }'
// RUN: onsoc-cc %target %link %t.o -o %t
// RUN: %run %t > %t.confined
// RUN: %stock-cc %target %link -O2 -DSTOCK %s -o %t.stock
// RUN: %run %t.stock | diff - %t.confined

// CHECK-DAG: by_pointer: proved
// CHECK-DAG: by_value: proved

#include <stdint.h>
#include <stdio.h>
#ifdef STOCK
#define ONSOC_SECRET
#define ONSOC_OUTPUT
#else
#include <onsoc.h>
#endif

static void stir0(uint32_t *state, uint32_t step) {
  state[0] += (state[1] << 7 | state[1] >> 25) ^ step;
  state[1] += state[0] * 5;
}

static uint32_t mix0(uint32_t x) { return (x ^ x >> 15) * 0x2c1b3c6d + 1; }

// In mix, `x` outlives the first call.
#define LEVEL(this, below)                                                     \
  static void stir##this(uint32_t *state, uint32_t step) {                     \
    stir##below(state, 2 * step);                                              \
    stir##below(state, 2 * step + 1);                                          \
  }                                                                            \
  static uint32_t mix##this(uint32_t x) { return mix##below(mix##below(x) + x); }

// clang-format off
LEVEL(1, 0) LEVEL(2, 1) LEVEL(3, 2) LEVEL(4, 3) LEVEL(5, 4) LEVEL(6, 5) LEVEL(7, 6)
LEVEL(8, 7) LEVEL(9, 8) LEVEL(10, 9) LEVEL(11, 10) LEVEL(12, 11) LEVEL(13, 12)
LEVEL(14, 13) LEVEL(15, 14) LEVEL(16, 15) LEVEL(17, 16) LEVEL(18, 17) LEVEL(19, 18)
LEVEL(20, 19)
// clang-format on

void by_pointer(ONSOC_OUTPUT uint32_t *out, ONSOC_SECRET const uint32_t *key) {
  uint32_t state[2] = {key[0], key[1]};
  stir20(state, 1);
  *out = state[0] ^ state[1];
}

void by_value(ONSOC_OUTPUT uint32_t *out, ONSOC_SECRET const uint32_t *key) {
  *out = mix20(*key);
}

int main(void) {
  static const uint32_t key[2] = {3, 4};
  static uint32_t out[2];
  by_pointer(out, key);
  by_value(out + 1, key);
  printf("%08x %08x\n", out[0], out[1]);
}
