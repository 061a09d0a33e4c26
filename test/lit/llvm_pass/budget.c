// What would spill is parked in vector lanes, until those run out too.
// TARGETS: all
// RUN: onsoc-cc %target -O2 -DWORDS=40 -Rpass=onsoc -c %s -o %t.o 2>&1 | FileCheck %s
// RUN: not onsoc-cc %target -O2 -DWORDS=200 -c %s -o %t.o 2>&1 | FileCheck %s --check-prefix=FULL

// CHECK: remark: confined 'stir': 16{{[04]}} bytes of secrets are live at once, and {{[0-9]+}} are available {{.*}} bytes are parked in {{[0-9]+}} vector registers
// FULL: budget.c:[[#@LINE+4]]:1: error: the secrets of 'stir' do not fit in registers: 80{{[04]}} bytes are live at once, and {{376|752|312}} are available

#include <onsoc.h>

void stir(ONSOC_OUTPUT unsigned *out, ONSOC_SECRET const unsigned *key, int n) {
  unsigned state[WORDS];
  for (int i = 0; i < WORDS; i++)
    state[i] = key[i];
  do
    for (int i = 0; i < WORDS; i++)
      state[i] += state[(i + 1) % WORDS] >> 3;
  while (--n);
  for (int i = 0; i < WORDS; i++)
    out[i] = state[i];
}
