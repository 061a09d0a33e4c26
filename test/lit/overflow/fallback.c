// It has no array, so it is tried in registers first.
// TARGETS: all riscv64
// RUN: %S/Inputs/compare %s %t "%run" "%stock-cc" %target %link -O2

#include <onsoc.h>
#include <stddef.h>

#define EIGHT(DO, n) DO(n##0) DO(n##1) DO(n##2) DO(n##3) DO(n##4) DO(n##5) DO(n##6) DO(n##7)
#define MANY(DO, n) EIGHT(DO, n##0) EIGHT(DO, n##1) EIGHT(DO, n##2) EIGHT(DO, n##3)
#define ALL(DO) MANY(DO, 00) MANY(DO, 01) MANY(DO, 02) MANY(DO, 03)
#define LOAD(n) unsigned long long v##n = key[n];
#define MIX(n) v##n = carry = v##n * carry + in[i];
#define FOLD(n) out[n] = v##n >> 20;

int work(ONSOC_OUTPUT unsigned char *out, ONSOC_SECRET const unsigned char *key,
         const unsigned char *in, size_t size) {
  ONSOC_SECRET unsigned long long carry = 3;
  ALL(LOAD)
  for (size_t i = 0; i < size; i++) {
    ALL(MIX)
  }
  ALL(FOLD)
  return 0;
}
