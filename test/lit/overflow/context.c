// Copies of run-time length into a context, whose counter must stay public.
// TARGETS: all riscv64
// RUN: %S/Inputs/compare %s %t "%run" "%stock-cc" %target %link -O2

#include <onsoc.h>
#include <string.h>

struct sponge {
  size_t used;
  unsigned char pending[72];
  unsigned lanes[400];
  size_t blocks;
};

static void permute(struct sponge *s) {
  for (size_t i = 0; i < 400; i++)
    s->lanes[i] = s->lanes[(i + 7) % 400] * 5 + s->pending[i % 72];
  s->used = 0;
  s->blocks++;
}

__attribute__((noinline)) static void absorb(struct sponge *s, const unsigned char *in,
                                             size_t size) {
  for (size_t part; size; in += part, size -= part) {
    part = sizeof s->pending - s->used;
    part = part < size ? part : size;
    memcpy(&s->pending[s->used], in, part);
    if ((s->used += part) == sizeof s->pending)
      permute(s);
  }
}

int work(ONSOC_OUTPUT unsigned char *out, ONSOC_SECRET const unsigned char *key,
         const unsigned char *in, size_t size) {
  struct sponge s = {0};
  absorb(&s, key, size);
  absorb(&s, in, size / 2);
  memmove(s.pending + 1, s.pending, s.used);
  memmove(s.pending, s.pending + 2, s.used / 2);
  memset(s.pending + s.used, key[0], sizeof s.pending - s.used);
  s.pending[s.used] = 0x80;
  permute(&s);
  memcpy(out, s.lanes, size);
  return s.blocks;
}
