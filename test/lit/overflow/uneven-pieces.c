// Copies of a length that only a chain of remainders limits, from a frame that is aligned at run time.
// TARGETS: all riscv64
// RUN: onsoc-cc %target -O2 -fonsoc-overflow=onchip -c %s -o %t.o

#include <onsoc.h>
#include <stddef.h>

void pieces(ONSOC_OUTPUT unsigned char *out, ONSOC_SECRET const unsigned char *key, size_t from,
            size_t wanted) {
  _Alignas(64) unsigned char block[2000];
  for (size_t i = 0; i < sizeof block; i++)
    block[i] = key[i] * 3;
  const size_t start = from % sizeof block, size = wanted % (sizeof block - start + 1);
  for (int i = 0; i < 4; i++) {
    __builtin_memcpy(out, block + start, size);
    out += size;
    *out++ = block[i];
  }
}
