// Secrets are read again rather than kept, unless a store may have changed them.
// RUN: onsoc-cc -O2 -DRESTRICT=restrict -c %s -o %t.o
// RUN: not onsoc-cc -O2 -DRESTRICT= -c %s -o %t.o 2>&1 | FileCheck %s

// CHECK: error: the secrets of 'whiten' do not fit

#include <onsoc.h>
#include <string.h>

void whiten(ONSOC_OUTPUT unsigned long *RESTRICT out,
            ONSOC_SECRET const unsigned long *key, size_t n) {
  unsigned long copy[64];
  memcpy(copy, key, sizeof copy);
  for (size_t block = 0; block < n; block++) {
    unsigned long word = block;
    for (int i = 0; i < 64; i++)
      word = word * 33 ^ copy[i];
    out[block] = word;
  }
}
