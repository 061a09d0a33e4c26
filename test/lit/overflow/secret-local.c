// A local that is declared secret stays so on the stack, though it is filled from public data.
// TARGETS: x86_64 thumb
// RUN: onsoc-cc %target -O2 -fonsoc-overflow=onchip -c %s -o %t.o
// RUN: not onsoc-cc %target -O2 -fonsoc-overflow=onchip -DLEAKS -c %s -o %t.o 2>&1 | FileCheck %s
// CHECK: error: {{.*}} [store]

#include <onsoc.h>

unsigned plain;

__attribute__((noinline)) static unsigned sum(const unsigned *words, unsigned step) {
  unsigned total = 0;
  for (int i = 0; i < 600; i++)
    total = total * step + words[i];
  return total;
}

void work(ONSOC_OUTPUT unsigned *out, const unsigned *in) {
  ONSOC_SECRET unsigned words[600];
  __builtin_memcpy(words, in, sizeof words);
  *out = sum(words, in[0]);
#ifdef LEAKS
  plain = sum(words, 3);
#endif
}
