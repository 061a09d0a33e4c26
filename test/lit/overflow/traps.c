// A store past its array traps, and so does the want of on-chip memory.
// RUN: onsoc-cc -O2 -fonsoc-overflow=onchip %s %S/Inputs/platform.c -o %t
// RUN: %t 599
// RUN: not --crash %t 600
// RUN: env NO_ONCHIP_MEMORY=1 not --crash %t 599

#include <onsoc.h>
#include <stdlib.h>

ONSOC_OUTPUT unsigned work(ONSOC_SECRET const unsigned *key, size_t index) {
  struct {
    unsigned table[600], after;
  } state;
  for (int i = 0; i < 600; i++)
    state.table[i] = key[i % 2];
  state.table[index] = key[2];
  return state.table[index / 2];
}

int main(int argc, char **argv) {
  static const unsigned key[3] = {0, 0, 1};
  return work(key, atoi(argv[1]));
}
