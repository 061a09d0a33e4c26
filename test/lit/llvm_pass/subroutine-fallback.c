// What cannot be a call is inlined, and a fault in a subroutine is reported at its line.
// RUN: onsoc-cc -O2 -c %s -o %t.o -mllvm -onsoc-trace=retry 2>&1 \
// RUN:   | FileCheck %s --check-prefix=CALLED --implicit-check-not=inlines
// RUN: onsoc-cc -O2 -mno-sse -c %s -o %t.o -mllvm -onsoc-trace=retry 2>&1 \
// RUN:   | FileCheck %s --check-prefix=INLINED
// RUN: llvm-nm %t.o | FileCheck %s --check-prefix=SYMBOLS --implicit-check-not=confined
// RUN: not onsoc-cc -O2 -DLEAKS -c %s -o %t.o 2>&1 | FileCheck %s --check-prefix=LEAKS

// CALLED: stir.confined uses the strategy
// Twelve words need vector registers to travel in.
// INLINED: twice inlines its subroutines
// SYMBOLS: T twice

#include <onsoc.h>

#define FOUR(x) x x x x

static void stir(unsigned state[12]) {
  FOUR(FOUR(FOUR(for (int i = 0; i < 12; i++) state[i] += state[(i + 1) % 12] ^ 5;)))
}

ONSOC_SECRET unsigned twice(ONSOC_SECRET const unsigned *key) {
  unsigned state[12];
  for (int i = 0; i < 12; i++)
    state[i] = key[i];
  stir(state);
  state[0] ^= 1;
  stir(state);
  return state[0];
}

#ifdef LEAKS
extern const unsigned table[256];

// LEAKS: fallback.c:[[#@LINE+1]]:{{.*}} error: a secret {{.*}}decides an address in 'table'
static unsigned f0(unsigned x) { return table[x & 255]; }

#define LEVEL(this, below) \
  static unsigned f##this(unsigned x) { return f##below(f##below(x) + x); }
// clang-format off
LEVEL(1, 0) LEVEL(2, 1) LEVEL(3, 2) LEVEL(4, 3) LEVEL(5, 4) LEVEL(6, 5) LEVEL(7, 6)
LEVEL(8, 7) LEVEL(9, 8) LEVEL(10, 9) LEVEL(11, 10) LEVEL(12, 11) LEVEL(13, 12)
LEVEL(14, 13) LEVEL(15, 14) LEVEL(16, 15) LEVEL(17, 16) LEVEL(18, 17) LEVEL(19, 18)
LEVEL(20, 19)
// clang-format on

ONSOC_SECRET unsigned deep(ONSOC_SECRET unsigned key) { return f20(key); }
#endif
