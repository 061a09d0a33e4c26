// No time goes on a search for registers that cannot succeed.
// RUN: onsoc-cc -O2 -mno-sse -fonsoc-overflow=wiped -c %s -o %t.o -mllvm -onsoc-trace=retry,reshape 2>&1 \
// RUN:   | FileCheck %s --implicit-check-not=keep-order --implicit-check-not='grows: unroll'

// CHECK-DAG: crowded.overflow uses the strategy
// CHECK-DAG: grows.overflow uses the strategy

#include <onsoc.h>

#define FOUR(x) x x x x

static long stir(long x) {
  for (int i = 0; i < 50; i++)
    x = (x ^ x >> 7) * x + i;
  for (int i = 0; i < 50; i++)
    x = (x ^ x >> 9) * x + i;
  return x;
}

// Its state and the subroutine's do not fit together, and it is too large to inline that.
ONSOC_OUTPUT long crowded(ONSOC_SECRET const long *key, int rounds) {
  long state[20];
  for (int i = 0; i < 20; i++)
    state[i] = key[i];
  while (rounds--)
    for (int i = 0; i < 20; i++) {
      FOUR(state[i] += stir(state[i] ^ state[(i + 1) % 20]);)
    }
  return state[0];
}

// No subroutine may have such assembly, so each call must be inlined.
static void churn(long state[2]) {
  __asm__ volatile("nop");
  for (int i = 0; i < 60; i++)
    state[i % 2] += (state[0] ^ state[1] >> 7) * state[1] + (state[0] >> 3 ^ i);
}

ONSOC_OUTPUT long grows(ONSOC_SECRET const long *key) {
  long state[2] = {key[0], key[1]};
  FOUR(FOUR(FOUR(churn(state);)))
  return state[0];
}
