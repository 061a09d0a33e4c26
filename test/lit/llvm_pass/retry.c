// A retry compiles only what did not fit, and one run reports every refusal.
// RUN: not onsoc-cc -O2 -mno-sse -c %s -o %t.o -mllvm -onsoc-trace=retry 2>&1 \
// RUN:   | FileCheck %s --implicit-check-not='whole module'
// RUN: not onsoc-cc -O2 -mno-sse -c %s -o %t.o -DLEAKS 2>&1 | FileCheck %s --check-prefix=ALL

// CHECK: onsoc-retry: the whole module, of 3 functions
// CHECK: onsoc-retry: a trial, of 1 functions
// CHECK-NEXT: onsoc-retry: large uses the strategy 'keep-order'
// CHECK-NEXT: onsoc-retry: a trial, of 1 functions
// CHECK: error: the secrets of 'large' do not fit

#include <onsoc.h>

int ordinary(int x) { return 3 * x; }

ONSOC_SECRET int small(ONSOC_SECRET int key) { return key * key; }

// ALL-DAG: error: the secrets of 'large' do not fit
ONSOC_SECRET long large(ONSOC_SECRET const long *key, int rounds) {
  long state[24];
  for (int i = 0; i < 24; i++)
    state[i] = key[i];
  while (rounds--)
    for (int i = 0; i < 24; i++)
      state[i] *= state[(i + 1) % 24];
  return state[0];
}

#ifdef LEAKS
// ALL-DAG: retry.c:[[#@LINE+1]]:{{.*}} error: a secret derived from 'key' is stored
void stores(int *to, ONSOC_SECRET int key) { *to = key; }

void hides(int *to, ONSOC_SECRET int key) {
  // ALL-DAG: retry.c:[[#@LINE+1]]:3: error: the code for this stores a secret
  __asm__ volatile("movl %0, (%1)" : : "r"(key), "r"(to) : "memory");
}
#endif
