// Under the rule timing, no instruction divides a secret or takes its root.
// TARGETS: all
// DEFINE: %{cc} = onsoc-cc %target -fno-math-errno $(case %arch in arm|thumb) echo -mcpu=cortex-a15;; esac) -c %s -o %t.o

// The control.
// RUN: %{cc} -Oz -DFLOAT
// RUN: not onsoc-verify --rule=timing %t.o | FileCheck %s --check-prefix=STOCK
// RUN: not onsoc-verify --rule=store %t.o 2>&1 | grep 'the only one is timing'
// STOCK-DAG: leaks by_secret timing 1
// STOCK-DAG: leaks of_secret timing 1
// STOCK-DAG: leaks root timing 1
// STOCK-DAG: leaks ratio timing 1

// RUN: for mode in refuse onchip; do \
// RUN:   %{cc} -Oz -fonsoc-rule=timing -fonsoc-overflow=$mode && onsoc-verify --rule=timing %t.o || exit; \
// RUN: done
// RUN: not %{cc} -O2 -DFLOAT -fonsoc-rule=timing 2>&1 | FileCheck %s
// CHECK-COUNT-2: error: the time that this takes depends on a secret [timing]

// RUN: not %{cc} -fonsoc-rule=store 2>&1 | grep 'the only one is timing'

#include <onsoc.h>

ONSOC_OUTPUT unsigned by_secret(unsigned n, ONSOC_SECRET unsigned key) {
  return n / key;
}

ONSOC_OUTPUT int of_secret(ONSOC_SECRET int key, int n) { return key % n; }

// As in KyberSlash, where -Os made an instruction of it.
ONSOC_OUTPUT int by_constant(ONSOC_SECRET int key) {
  return (key * 2 + 1664) / 3329 & 1;
}

ONSOC_OUTPUT unsigned beside(ONSOC_SECRET unsigned key, unsigned a, unsigned b) {
  return key ^ a / b;
}

#ifdef FLOAT
void root(ONSOC_OUTPUT double *out, ONSOC_SECRET double key) { *out = __builtin_sqrt(key); }
void ratio(ONSOC_OUTPUT float *out, ONSOC_SECRET float key, float n) { *out = n / key; }
#endif
