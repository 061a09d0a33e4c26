// A subroutine takes more words than ARMv7's own convention has registers for.
// TARGETS: arm thumb
// RUN: %stock-cc %target %link -O2 %s -o %t.stock
// RUN: %run %t.stock > %t.expected
// RUN: onsoc-cc %target %link -O2 -g %s -o %t
// RUN: llvm-nm %t | FileCheck %s
// RUN: %run %t | diff - %t.expected

// CHECK: t absorb.confined{{$}}

#include <onsoc.h>
#include <stdio.h>

#define FOUR(x) x x x x

enum { WORDS = 26 };

static unsigned absorb(unsigned sum, const unsigned block[WORDS]) {
  FOUR(for (int i = 0; i < WORDS; i++) sum = (sum ^ sum >> 7) * 9 + (block[i] ^ sum << 3) + i;)
  return sum;
}

ONSOC_OUTPUT unsigned digest(ONSOC_SECRET const unsigned *key) {
  return absorb(absorb(absorb(absorb(1, key), key + 1), key + 2), key + 3);
}

int main(void) {
  unsigned key[WORDS + 3];
  for (unsigned i = 0; i < WORDS + 3; i++)
    key[i] = (i + 1) * 0x9e3779b9;
  printf("%08x\n", digest(key));
}
