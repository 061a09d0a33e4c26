// Every other rule holds on an overflow stack.
// TARGETS: all
// RUN: for mode in onchip wiped; do \
// RUN:   onsoc-cc %target -O2 -fonsoc-overflow=$mode -c %s -o %t.o || exit; \
// RUN:   for fault in BRANCH ADDRESS STORE ESCAPE RECURSION LENGTH; do \
// RUN:     not onsoc-cc %target -O2 -fonsoc-overflow=$mode -D$fault -c %s -o %t.o 2>&1 \
// RUN:       | FileCheck %s --check-prefix=$fault || exit; \
// RUN:   done; \
// RUN: done
// RUN: not onsoc-cc %target -O2 -fonsoc-overflow=onchip -DOUTSIDE -c %s -o %t.o 2>&1 \
// RUN:   | FileCheck %s --check-prefix=OUTSIDE

#include <onsoc.h>

unsigned elsewhere(void);
volatile unsigned plain[256];
const unsigned *kept;

__attribute__((noinline)) static void step(unsigned *table, const unsigned *key, unsigned size) {
  table[size % 600] *= table[size % 7];
#if defined(BRANCH)
  // BRANCH: refusals.c:[[#@LINE+1]]:{{.*}} error: {{.*}} [branch]
  if (table[5])
    plain[0] = 1;
#elif defined(ADDRESS)
  // ADDRESS: refusals.c:[[#@LINE+1]]:{{.*}} error: {{.*}} [address]
  table[1] = plain[table[5] % 256];
#elif defined(STORE)
  // STORE: refusals.c:[[#@LINE+1]]:{{.*}} error: {{.*}} [store]
  plain[0] = table[5];
#elif defined(ESCAPE)
  // ESCAPE: note: {{.*}} the address of a secret is stored
  kept = key;
#elif defined(RECURSION)
  // RECURSION: error: {{.*}} no known limit: 'step' is recursive
  if (size)
    step(table, key, size / 2), step(table, key, size / 3), table[0]++;
#elif defined(LENGTH)
  // LENGTH: error: {{.*}} no known limit: '{{.*}}' has a local whose size is not constant
  volatile unsigned sized[size + 1];
  sized[size] = table[0];
#elif defined(OUTSIDE)
  // OUTSIDE: error: {{.*}} no known limit: '{{.*}}' calls 'elsewhere', {{.*}} -flto
  table[0] += elsewhere();
#endif
}

void work(ONSOC_OUTPUT unsigned *out, ONSOC_SECRET const unsigned *key, unsigned size) {
  unsigned table[600];
  for (int i = 0; i < 600; i++)
    table[i] = key[i];
  step(table, key, size);
  *out = table[size % 500];
}
