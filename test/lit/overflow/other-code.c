// On a wiped stack, other code may be called once the secrets in registers are dead.
// TARGETS: all riscv64
// RUN: onsoc-cc %target -O2 -fonsoc-overflow=wiped -c %s -o %t.o
// RUN: onsoc-verify --allow=wiped-store %t.o
// RUN: not onsoc-cc %target -O2 -fonsoc-overflow=wiped -DLIVE -c %s -o %t.o 2>&1 | FileCheck %s
// CHECK: error: {{.*}} [call]

// It gets no way to the secrets on the stack.
// RUN: not onsoc-cc %target -O2 -fonsoc-overflow=wiped -DADDRESS -c %s -o %t.o 2>&1 | FileCheck %s --check-prefix=ADDRESS
// RUN: not onsoc-cc %target -O2 -fonsoc-overflow=wiped -DSTORED -c %s -o %t.o 2>&1 | FileCheck %s --check-prefix=ADDRESS
// RUN: not onsoc-cc %target -O2 -fonsoc-overflow=wiped -DINTEGER -c %s -o %t.o 2>&1 | FileCheck %s --check-prefix=ADDRESS
// ADDRESS: the address of a local may reach
// RUN: not onsoc-cc %target -O2 -fonsoc-overflow=wiped -DARGUMENT -c %s -o %t.o 2>&1 | FileCheck %s --check-prefix=ARGUMENT
// ARGUMENT: error: {{.*}} other code may get one of them: 'work' calls 'publish' with arguments on the stack

#include <onsoc.h>

unsigned elsewhere(unsigned);
void publish(const unsigned *, ...);
void annotated(ONSOC_SECRET const unsigned *, unsigned long);
const unsigned *current;

unsigned work(ONSOC_OUTPUT unsigned *out, ONSOC_SECRET const unsigned *key, unsigned size) {
  unsigned table[600];
  for (int i = 0; i < 600; i++)
    table[i] = key[i] * 3;
  table[size % 600]++;
  const unsigned chosen = table[size % 500];
  *out = chosen;
#ifdef LIVE
  size = chosen;
#elif defined(ADDRESS)
  publish(table);
#elif defined(STORED)
  current = table;
#elif defined(INTEGER)
  annotated(key, (unsigned long)table);
#elif defined(ARGUMENT)
  publish(0, 1, 2, 3, 4, 5, 6, 7, chosen);
#endif
  return elsewhere(size) + 1;
}
