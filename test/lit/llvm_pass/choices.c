// A choice between computations needs no branch, however it is written.
// TARGETS: all riscv64
// RUN: onsoc-cc %target %link -O0 %s -o %t
// RUN: %run %t | FileCheck %s

// CHECK: 1000 inputs, 0 wrong

#include <onsoc.h>
#include <stdint.h>
#include <stdio.h>

static inline uint64_t choose(uint64_t a, uint64_t b) {
  if (a > b) {
    a = a * b + (a >> 3);
    b = a & 1 ? a * 7 + b * b : (b << 9) * (a ^ 5);
  } else if (a * 3 != b && (a ^ b * b) & 4) {
    a -= b * b * 3;
  }
  return a + b;
}

ONSOC_OUTPUT uint64_t confined(ONSOC_SECRET uint64_t a, uint64_t b) {
  return choose(a, b);
}

int main(void) {
  int inputs = 0, wrong = 0;
  for (uint64_t a = 1, b = 2; inputs < 1000; inputs++, b = a, a = a * 69069 + 1)
    wrong += confined(a, b) != choose(a, b);
  printf("%d inputs, %d wrong\n", inputs, wrong);
}
