// No way of wiping or hiding a local forces it into memory.
// RUN: onsoc-cc -O0 -S -o - %s | FileCheck %s --implicit-check-not=call
// RUN: onsoc-cc -O2 -D_FORTIFY_SOURCE=2 -S -o - %s | FileCheck %s --implicit-check-not=call
// RUN: onsoc-cc -O2 -ffreestanding -S -o - %s | FileCheck %s --implicit-check-not=call

#include <onsoc.h>
#include <string.h>

static void *(*const volatile wipe)(void *, int, size_t) = memset;

// CHECK: derive:
ONSOC_OUTPUT unsigned derive(ONSOC_SECRET const unsigned *key) {
  unsigned a[4], b[4], c[4], d[4];
  memcpy(a, key, sizeof a);
  memmove(b, a, sizeof b);
  memcpy(c, b, sizeof c);
  memcpy(d, c, sizeof d);
  volatile unsigned result = a[0] * b[1] + c[2] * d[3];

  explicit_bzero(a, sizeof a);
  wipe(b, 0, sizeof b);
  memset(c, 0, sizeof c);
  __asm__ volatile("" : : "r"(c) : "memory");
  for (volatile char *byte = (char *)d; byte != (char *)(d + 4); byte++)
    *byte = 0;
  return result;
}
