// X(NAME, TYPE, BODY) compiles BODY twice, once confined. BODY changes `a`,
// given `b` and `n`, which are secret too, and the public `p`. main() runs both
// on the same inputs. A file lists its cases in CASES.

#include <onsoc.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

#define FUNCTION(name, T, OUTPUT, SECRET, ...)                                 \
  __attribute__((noinline)) void name(OUTPUT T *out, SECRET const T *in,       \
                                      SECRET unsigned n, unsigned p) {         \
    T a = in[0], b = in[1];                                                    \
    __VA_ARGS__;                                                               \
    *out = a;                                                                  \
  }
#define DEFINE(name, T, ...)                                                   \
  FUNCTION(name, T, ONSOC_OUTPUT, ONSOC_SECRET, __VA_ARGS__)                   \
  FUNCTION(name##_plain, T, , , __VA_ARGS__)
CASES(DEFINE)

// Some inputs are zero. No float is a NaN, whose bits could differ.
static void fill(void *to, size_t size, unsigned trial) {
  static uint32_t state = 1;
  for (unsigned char *byte = to; size--; byte++) {
    state = state * 1664525 + 1013904223;
    *byte = trial % 7 == 0 ? 0 : state >> 24 & (size % 4 ? 0xff : 0xbf);
  }
}

#define RUN(name, T, ...)                                                      \
  for (unsigned trial = 0; trial < 600; trial++) {                             \
    T in[2], got, wanted;                                                      \
    fill(in, sizeof in, trial);                                                \
    memset(&got, 0, sizeof got), memset(&wanted, 0, sizeof wanted);            \
    name(&got, in, trial, trial / 3);                                          \
    name##_plain(&wanted, in, trial, trial / 3);                               \
    if (memcmp(&got, &wanted, sizeof got))                                     \
      return printf(#name " is wrong in trial %u\n", trial), 1;                \
  }

int main(void) {
  CASES(RUN)
  return 0;
}
