// On a wiped stack, other code may be called once the secrets in registers are dead.
// TARGETS: all riscv64
// RUN: onsoc-cc %target -O2 -fonsoc-overflow=wiped -c %s -o %t.o
// RUN: onsoc-verify --allow=wiped-store %t.o
// RUN: not onsoc-cc %target -O2 -fonsoc-overflow=wiped -DLIVE -c %s -o %t.o 2>&1 | FileCheck %s
// CHECK: error: {{.*}} [call]

#include <onsoc.h>

unsigned elsewhere(unsigned);

unsigned work(ONSOC_OUTPUT unsigned *out, ONSOC_SECRET const unsigned *key, unsigned size) {
  unsigned table[600];
  for (int i = 0; i < 600; i++)
    table[i] = key[i] * 3;
  table[size % 600]++;
  const unsigned chosen = table[size % 500];
  *out = chosen;
#ifdef LIVE
  size = chosen;
#endif
  return elsewhere(size) + 1;
}
