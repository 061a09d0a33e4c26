// A secret cannot wait in a register while other code provides the stack. Such a function gets the
// whole search for registers instead, and a refusal says why there is no other way.
// TARGETS: x86_64 aarch64
// RUN: for mode in onchip sealed; do \
// RUN:   onsoc-cc %target -O2 -fonsoc-overflow=$mode -c %s -o %t.o && \
// RUN:   not onsoc-cc %target -O2 -fonsoc-overflow=$mode -DLARGE -c %s -o %t.o 2>&1 \
// RUN:     | FileCheck %s --check-prefixes=CHECK,$mode || exit; \
// RUN: done
// RUN: onsoc-cc %target -O2 -fonsoc-overflow=wiped -DLARGE -c %s -o %t.o

#include <onsoc.h>

ONSOC_OUTPUT unsigned fits(ONSOC_SECRET unsigned given) { return given * 3; }

#ifdef LARGE
static inline unsigned churn(const unsigned *key, unsigned factor, unsigned size) {
  unsigned table[600];
  for (int i = 0; i < 600; i++)
    table[i] = key[i] * factor;
  table[size % 600]++;
  return table[size % 500];
}

// CHECK-DAG: 'takes' cannot overflow, since it takes the secret 'given' by value; pass a pointer
ONSOC_OUTPUT unsigned takes(ONSOC_SECRET const unsigned *key, ONSOC_SECRET unsigned given,
                            unsigned size) {
  return churn(key, given, size);
}

// CHECK-DAG: error: the secrets of 'tried' do not fit in registers: {{[0-9]+}} bytes are live
// CHECK-DAG: note: 'tried' cannot overflow, since it takes the secret 'given' by value
ONSOC_OUTPUT unsigned long tried(ONSOC_SECRET unsigned long given, unsigned rounds) {
  unsigned long state[100];
  for (int i = 0; i < 100; i++)
    state[i] = given *= given + i;
  while (rounds--)
    for (int i = 0; i < 100; i++)
      state[i] *= state[(i + 1) % 100];
  return state[0];
}

// onchip-DAG: 'gives' cannot overflow, since it returns a secret
// sealed-NOT: 'gives'
ONSOC_SECRET unsigned gives(ONSOC_SECRET const unsigned *key, unsigned size) {
  return churn(key, 3, size);
}
#endif
