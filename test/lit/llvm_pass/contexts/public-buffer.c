// A context's buffer that takes only public text stays on the stack, and its
// index is seen not to leave it.
// TARGETS: all
// RUN: %stock-cc %target %link -O1 %s -o %t.stock && %run %t.stock > %t.expected
// RUN: for copy in BYTES MEMCPY; do \
// RUN:   onsoc-cc %target %link -O2 -D$copy %s -o %t && %run %t | diff %t.expected - || exit; \
// RUN: done

#include <onsoc.h>
#include <stdio.h>
#include <string.h>

struct context {
  unsigned char block[16];
  size_t used;
  unsigned key, hash;
};

static void update(struct context *c, const char *text, size_t size) {
  while (size) {
    size_t taken = sizeof c->block - c->used;
    taken = size < taken ? size : taken;
#ifdef MEMCPY
    memcpy(c->block + c->used, text, taken);
#else
    for (size_t i = 0; i < taken; i++)
      c->block[c->used + i] = text[i];
#endif
    c->used += taken, text += taken, size -= taken;
    if (c->used == sizeof c->block)
      for (; c->used; c->used--)
        c->hash = (c->hash + c->block[c->used - 1]) * c->key;
  }
}

ONSOC_OUTPUT unsigned mac(ONSOC_SECRET unsigned key, const char *text, size_t first, size_t second) {
  struct context c = {.key = key};
  update(&c, text, first);
  update(&c, text, second);
  return c.hash;
}

int main(void) {
  for (size_t size = 0; size < 40; size++)
    printf("%x\n", mac(0x9e3779b9, "Pack my box with five dozen liquor jugs.", size, 40 - size / 2));
}
