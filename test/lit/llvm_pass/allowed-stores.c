// What an allowed store has left, other code may read, however it finds the address.
// RUN: not onsoc-cc -O2 -fonsoc-allow=store -DINDIRECT -c %s -o %t.o 2>&1 | FileCheck %s
// RUN: not onsoc-cc -O2 -fonsoc-allow=store -c %s -o %t.o 2>&1 | FileCheck %s
// CHECK: a secret that was stored may be read by 'read_back'

#include <onsoc.h>

int read_back(const void *, ...);
unsigned variable;

int looks_up(ONSOC_SECRET const unsigned *key, const int *table, unsigned *volatile *holder) {
#ifdef INDIRECT
  **holder = key[0];
  return table[read_back((const void *)holder)];
#else
  variable = key[0];
  return table[read_back(0, 0, 0, 0, 0, 0, 0, 0, &variable)];
#endif
}
