// A function that would grow without bound is refused, beside the other faults.
// RUN: not onsoc-cc -O2 -c %s -o %t.o 2>&1 | FileCheck %s

#include <onsoc.h>

#define STIR for (int i = 0; i < 2500; i++) s[i % 7] += s[(i + 3) % 7] >> 1;
#define FOUR(x) x x x x

// CHECK: too-large.c:[[#@LINE+1]]:1: error: 'huge' is too large to confine
ONSOC_OUTPUT unsigned huge(ONSOC_SECRET unsigned key) {
  unsigned s[7] = {key};
  FOUR(FOUR(FOUR(STIR)))
  return s[0];
}

// CHECK: too-large.c:[[#@LINE+1]]:{{.*}} error: {{.*}} is returned
unsigned leaks(ONSOC_SECRET unsigned key) { return key; }
