// A state that lives on the heap for one call moves to the stack. One that outlives it is refused.
// TARGETS: x86_64 aarch64
// RUN: %S/Inputs/compare %s %t "%run" "%stock-cc" %target %link -O2
// RUN: for fault in KEPT CHAINED; do \
// RUN:   not onsoc-cc %target -O2 -fonsoc-overflow=onchip -D$fault -c %s -o %t.o 2>&1 \
// RUN:     | FileCheck %s || exit; \
// RUN: done
// CHECK: error: {{.*}} calls '{{calloc|free}}'

#include <onsoc.h>
#include <stdlib.h>

struct hash {
  unsigned *words;
};
unsigned *kept;

static void start(struct hash *h) {
  if (!(h->words = calloc(64, sizeof *h->words)))
    exit(1);
}

static void absorb(struct hash *h, const unsigned char *in, size_t size) {
  for (size_t i = 0; i < size; i++)
    h->words[i % 64] = h->words[(i + 63) % 64] * 33 + in[i];
}

static void release(struct hash *h) { free(h->words); }

int work(ONSOC_OUTPUT unsigned char *out, ONSOC_SECRET const unsigned char *key,
         const unsigned char *in, size_t size) {
  struct hash h, last = {0};
  for (size_t i = 0; i < size % 5; i++) {
    start(&h);
    absorb(&h, key + i, size);
    absorb(&h, in, 9);
#if defined(KEPT)
    kept = h.words;
#elif defined(CHAINED)
    h.words[0] += last.words ? last.words[1] : 0;
    release(&last);
    last = h;
#endif
    out[i] = h.words[0] + h.words[size % 64];
#if !defined(KEPT) && !defined(CHAINED)
    release(&h);
#endif
  }
  return 0;
}
