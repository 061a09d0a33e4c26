// The optimiser sinks the outer half of an HMAC past the message, and leaves
// the key's loads behind. They are made again, not kept a register to a byte.
// RUN: onsoc-cc -O2 -c %s -o %t.o

#include <onsoc.h>
#include <stddef.h>

static unsigned absorb(const unsigned char *key, unsigned char pad) {
  unsigned hash = 0;
  unsigned char block[128];
  for (int i = 0; i < 128; i++)
    block[i] = key[i] ^ pad;
  for (int i = 0; i < 128; i++)
    hash = hash * 33 + block[i];
  return hash;
}

ONSOC_OUTPUT unsigned mac(ONSOC_SECRET const unsigned char *key, const char *text, size_t size) {
  unsigned inner = absorb(key, 0x36), outer = absorb(key, 0x5c);
  while (size--)
    inner = inner * 33 + *text++;
  return inner * outer;
}
