// Floating-point registers of each size survive a spill to a sealed stack.
// TARGETS: x86_64 aarch64
// RUN: for type in _Float16 float double; do \
// RUN:   %S/Inputs/compare %s %t "%run" "%stock-cc" %target %link -O2 -DNUMBER=$type || exit; \
// RUN: done

#include <onsoc.h>
#include <stddef.h>

// It takes and gives a floating-point register, and clobbers the others.
__attribute__((noinline)) static NUMBER negated(NUMBER value) { return -value; }

#define FOUR(step, n) step(n##0) step(n##1) step(n##2) step(n##3)
#define SIXTEEN(step, n) FOUR(step, n##0) FOUR(step, n##1) FOUR(step, n##2) FOUR(step, n##3)
#define EACH(step) SIXTEEN(step, 00) SIXTEEN(step, 01) SIXTEEN(step, 02) SIXTEEN(step, 03)

#define LOAD(n)                                                                                    \
  NUMBER value##n;                                                                                 \
  __builtin_memcpy(&value##n, key + n, sizeof(NUMBER));                                            \
  value##n = negated(value##n);
#define STORE(n)                                                                                   \
  value##n = negated(value##n);                                                                    \
  __builtin_memcpy(out, &value##n, sizeof(NUMBER));                                                \
  out += sizeof(NUMBER);

int work(ONSOC_OUTPUT unsigned char *out, ONSOC_SECRET const unsigned char *key,
         const unsigned char *in, size_t size) {
  // With this, it is not tried in registers.
  volatile unsigned char ballast[2048];
  ballast[size % sizeof ballast] = *key;
  EACH(LOAD)
  EACH(STORE)
  return 0;
}
