// A pointer to secrets may be spilled across a call to other code, but not handed to it in memory.
// TARGETS: all
// RUN: onsoc-cc %target -O2 -c %s -o %t.o
// RUN: onsoc-verify %t.o | FileCheck %s
// RUN: not onsoc-cc %target -O2 -DHANDED -c %s -o %t.o 2>&1 | FileCheck %s --check-prefix=HANDED

// CHECK: assumes: a pointer to secrets that is read back from the stack is a spill
// HANDED: a pointer to secrets in memory may reach 'report', which is not analysed

#include <onsoc.h>

#define KEY(n) ONSOC_SECRET const unsigned *k##n
void report(const unsigned *const *progress);

void sum(ONSOC_OUTPUT unsigned *out, int count, KEY(0), KEY(1), KEY(2), KEY(3)) {
  const unsigned *keys[16] = {k0, k1, k2, k3};
  for (int i = 4; i < 16; i++)
    keys[i] = keys[i - 4] + count * i;
  while (count--) {
    unsigned total = 0;
    for (int i = 0; i < 16; i++)
      total += keys[i][count];
    *out++ = total;
#ifdef HANDED
    report(keys);
#else
    report(0);
#endif
  }
}
