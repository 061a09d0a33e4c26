// A large secret array, public indexes into it, and a helper that is not inlined.
// TARGETS: all riscv64
// RUN: %S/Inputs/compare %s %t "%run" "%stock-cc" %target %link -O2
// RUN: %S/Inputs/compare %s %t "%run" "%stock-cc" %target %link -O0 -g -fstack-protector-all

#include <onsoc.h>
#include <stddef.h>

enum { WORDS = 700 };

__attribute__((noinline)) static unsigned churn(unsigned *table, const unsigned char *in) {
  unsigned carry = 0;
  for (size_t i = 0; i < WORDS; i++)
    table[i] = carry = (table[(i + in[i % 64]) % WORDS] ^ carry) * 69069 + 1;
  return carry;
}

ONSOC_OUTPUT int work(ONSOC_OUTPUT unsigned char *out, ONSOC_SECRET const unsigned char *key,
                      const unsigned char *in, size_t size) {
  unsigned table[WORDS];
  for (size_t i = 0; i < WORDS; i++)
    table[i] = key[i % 32] + i;
  unsigned last = churn(table, in);
  for (size_t i = 0; i < size; i++)
    table[in[i]] += last;
  last ^= churn(table, in + 1);
  for (size_t i = 0; i < size; i++)
    out[i] = table[i * 2] >> 9;
  return last > table[3] ? 1 : 2;
}
