// What the back end can do only through a library is refused, and APX is left out.
// RUN: not onsoc-cc -O2 -c %s -o %t.o 2>&1 | FileCheck %s
// RUN: onsoc-cc -O2 -march=diamondrapids -DAPX -c %s -o %t.o

#include <onsoc.h>

#ifdef APX
ONSOC_SECRET long mixes(ONSOC_SECRET long a, ONSOC_SECRET long b, int rounds) {
  while (rounds--)
    a += b ^ a >> 7, b = (a - b) & a;
  return a ^ b;
}
#else
// CHECK-DAG: does not prove 'converts'
ONSOC_SECRET double converts(ONSOC_SECRET unsigned __int128 key) { return key; }

// CHECK-DAG: 'halves'
ONSOC_SECRET _Float16 halves(ONSOC_SECRET _Float16 a, ONSOC_SECRET _Float16 b) { return a + b; }

// CHECK-DAG: 'huge'
void huge(ONSOC_OUTPUT unsigned _BitInt(4096) *out, ONSOC_SECRET const unsigned _BitInt(4096) *key,
          ONSOC_SECRET unsigned count) {
  *out = *key << count;
}
#endif
