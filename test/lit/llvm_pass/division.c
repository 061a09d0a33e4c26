// Division needs no library, so it takes secrets, and gives the right results.
// TARGETS: all riscv64
// RUN: onsoc-cc %target %link -O2 %s -o %t
// RUN: %run %t | FileCheck %s
// RUN: onsoc-cc %target %link -O2 -fonsoc-rule=timing %s -o %t
// RUN: %run %t | FileCheck %s

// CHECK: 121 pairs, 0 wrong

#include <onsoc.h>
#include <stdint.h>
#include <stdio.h>

#ifdef __SIZEOF_INT128__
typedef __int128 widest;
#else
typedef int64_t widest;
#endif

static inline uint64_t mix(int64_t a, int64_t b) {
  const uint64_t x = a, y = b;
  const uint64_t wide = (uint64_t)((widest)a / b) * 7 + (uint64_t)((widest)a % b);
  return wide + x / y * 3 + x % y * 5 + (uint32_t)x % ((uint32_t)y | 1) + x % 1000;
}

ONSOC_OUTPUT uint64_t confined(ONSOC_SECRET int64_t a, ONSOC_SECRET int64_t b) {
  return mix(a, b);
}

int main(void) {
  static const volatile int64_t values[] = {
      1,  -1,        2,          -7,          1000,         INT32_MAX,
      -3, INT64_MAX, -INT64_MAX, 0x123456789, -0x987654321f};
  int pairs = 0, wrong = 0;
  for (int i = 0; i < 11; i++)
    for (int j = 0; j < 11; j++, pairs++)
      wrong += confined(values[i], values[j]) != mix(values[i], values[j]);
  printf("%d pairs, %d wrong\n", pairs, wrong);
}
