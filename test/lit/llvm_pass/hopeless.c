// A function that is far too large for the registers is refused without being compiled.
// RUN: not onsoc-cc -O2 -mno-sse -c %s -o %t.o -mllvm -onsoc-trace=retry 2>&1 | FileCheck %s

// CHECK: onsoc-retry: huge is not compiled, as {{[0-9]+}} bytes are live
// CHECK: error: the secrets of 'huge' do not fit in registers

#include <onsoc.h>

ONSOC_SECRET long huge(ONSOC_SECRET const long *key, int rounds) {
  long state[80];
  for (int i = 0; i < 80; i++)
    state[i] = key[i];
  while (rounds--)
    for (int i = 0; i < 80; i++)
      state[i] *= state[(i + 1) % 80];
  return state[0];
}
