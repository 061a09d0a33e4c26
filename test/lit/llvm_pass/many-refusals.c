// One run reports every function, past Clang's limit of twenty errors, and
// whichever stage refuses it.
// RUN: not onsoc-cc -O2 -c %s -o %t.o -fno-caret-diagnostics 2> %t.log
// RUN: grep -c 'error: .* is returned, but' %t.log | grep -x 25
// RUN: FileCheck %s < %t.log
// CHECK-DAG: error: the secrets of 'large' do not fit in registers
// CHECK-DAG: note: onsoc-verify does not prove 'overwrites'

#include <onsoc.h>

#define ONE(name) int name(ONSOC_SECRET int key) { return key; }
#define FIVE(name) ONE(name##0) ONE(name##1) ONE(name##2) ONE(name##3) ONE(name##4)
FIVE(a) FIVE(b) FIVE(c) FIVE(d) FIVE(e)

void large(ONSOC_OUTPUT long *out, ONSOC_SECRET const long *key, int rounds) {
  long state[64];
  __builtin_memcpy(state, key, sizeof state);
  while (rounds--)
    for (int i = 0; i < 64; i++)
      state[i] += state[(i + 1) % 64] >> 3;
  __builtin_memcpy(out, state, sizeof state);
}

void overwrites(ONSOC_OUTPUT int *out, ONSOC_SECRET const int *key, int index) {
  for (int i = 0; i < index; i++)
    out[i * i % 7] = key[i];
}
