// A schedule that is expanded in full before its use needs only a window of it.
// TARGETS: all
// RUN: onsoc-cc %target -O2 -Rpass=onsoc -c %s -o %t.o 2>&1 | FileCheck %s

// CHECK: confined 'digest': {{[0-9][0-9]}} bytes of secrets are live

#include <onsoc.h>

ONSOC_OUTPUT unsigned digest(ONSOC_SECRET const unsigned *block) {
  unsigned w[256], state = 1;
  for (int i = 0; i < 8; i++)
    w[i] = block[i];
  for (int i = 8; i < 256; i++)
    w[i] = w[i - 8] + (w[i - 3] >> 1);
  for (int i = 0; i < 256; i++)
    state = (state ^ state >> 7) * w[i];
  return state;
}
