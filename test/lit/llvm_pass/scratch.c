// No secret in an output is overwritten, at any index and for any length.
// TARGETS: all
// RUN: for level in 0 2 s; do \
// RUN:   onsoc-cc %target -O$level -c %s -o %t.o || exit; \
// RUN:   for fault in STANDS_STILL OVERLAPS EMPTY WIPES; do \
// RUN:     not onsoc-cc %target -O$level -D$fault -c %s -o %t.o 2>&1 | FileCheck %s || exit; \
// RUN:   done; \
// RUN: done
// CHECK: error: {{.*}} [scratch]

#include <onsoc.h>
#include <stddef.h>

#define FUNCTION(name) \
  void name(ONSOC_OUTPUT volatile unsigned *out, ONSOC_SECRET const unsigned *key, \
            const unsigned char *steps, size_t size)

FUNCTION(downwards) {
  while (size--)
    out[size] = key[size];
}

FUNCTION(by_varying_steps) {
  for (size_t i = 0; i < size; i++) {
    *out = key[i];
#ifdef STANDS_STILL
    out += steps[i];
#else
    out += steps[i] + 1;
#endif
  }
}

FUNCTION(blocks_and_tail) {
  size_t i = 0;
  for (; size - i >= 4; i += 4)
    for (size_t j = 0; j < 4; j++)
      out[i + j] = key[j] * steps[i];
#ifdef OVERLAPS
  i -= i != 0;
#endif
  for (; i < size; i++)
    out[i] = key[4] * steps[i];
}

FUNCTION(reads_back_for_a_tag) {
#ifndef EMPTY
  if (!size)
    return;
#endif
  out[0] = key[0];
  for (size_t i = 1; i < size; i++)
    out[i] = key[1] * steps[i];
  unsigned tag = key[2];
  for (size_t i = 0; i < size; i++)
    tag = tag * key[3] + out[i];
  out[size] = tag;
}

FUNCTION(clears_first) {
  for (size_t i = 0; i < size; i++)
    out[i] = 0;
  for (size_t i = 0; i < size; i++)
    out[i] = key[i];
#ifdef WIPES
  out[steps[0]] = 0;
#endif
}
