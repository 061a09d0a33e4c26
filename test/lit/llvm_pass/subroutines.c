// A large helper that is called from several places is compiled once, and
// computes what it would under the stock compiler.
// TARGETS: all riscv64
// RUN: %stock-cc %target %link -O2 -DSTOCK %s -o %t.stock
// RUN: %run %t.stock > %t.expected
// RUN: onsoc-cc %target -O0 -g -fPIC -c %s -o %t.o -mllvm -onsoc-trace=calls,retry 2> %t.trace
// RUN: FileCheck %s --implicit-check-not='inlines its subroutines' < %t.trace
// RUN: onsoc-cc %target %link %t.o -o %t
// RUN: %run %t | diff - %t.expected
// RUN: onsoc-cc %target %link -O3 -fstack-protector-all -fno-omit-frame-pointer %s -o %t
// RUN: %run %t | diff - %t.expected
// RUN: onsoc-verify %t | FileCheck %s --check-prefix=PROVED

// PROVED-COUNT-5: : proved

#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#ifdef STOCK
#define ONSOC_SECRET
#define ONSOC_OUTPUT
#else
#include <onsoc.h>
#endif

#define STEP(a, b) a += (b << 5 | b >> 27) ^ 0x9e3779b9, b ^= a * 9
#define FOUR(x) x, x, x, x
#define STIR(a, b) FOUR(FOUR(FOUR((STEP(a, b), STEP(b, a), STEP(a, b)))))

// Reads `in` again after it has written `out`, so an overlap shows.
static void blend(uint32_t out[2], const uint32_t in[2]) {
  uint32_t a = in[0], b = in[1];
  STIR(a, b);
  out[0] = a;
  out[1] = b + in[0] + in[1];
}

// CHECK-DAG: blend is called as blend.confined
void overlaps(ONSOC_OUTPUT uint32_t *out, ONSOC_SECRET const uint32_t *key) {
  uint32_t x[3] = {key[0], key[1], key[2]}, y[2];
  blend(y, x);
  blend(x, x);
  blend(x + 1, x);
  blend(x, x + 1);
  blend(x, key);
  *out = x[0] + 3 * x[1] + 5 * x[2] + 7 * y[0] + 9 * y[1];
}

// Its second argument is public in one call, and turns out secret in the other.
static uint64_t scramble(uint64_t wide, uint8_t narrow) {
  uint32_t a = wide + narrow, b = wide >> 32;
  STIR(a, b);
  return (uint64_t)b << 32 | a;
}

// CHECK-DAG: scramble is called as scramble.confined
void outlives(ONSOC_OUTPUT uint32_t *out, ONSOC_SECRET const uint32_t *key) {
  const uint64_t kept = key[0] * 3;
  const uint64_t first = scramble(kept, 1);
  const uint64_t second = scramble(kept, first);
  *out = (kept + first + second + scramble(second, 2)) >> 16;
}

static void absorb(uint32_t state[2], const uint32_t *words, int both) {
  uint32_t a = state[0] + words[0], b = state[1];
  if (both)
    b += words[1];
  STIR(a, b);
  state[0] = a, state[1] = b;
}

// No memory follows key[2], so words[1] must not be read ahead of the call.
// CHECK-DAG: absorb is called as absorb.confined
void reads_no_more(ONSOC_OUTPUT uint32_t *out, ONSOC_SECRET const uint32_t *key) {
  uint32_t state[2] = {key[1], 0};
  absorb(state, key, 1);
  absorb(state, key + 1, 1);
  absorb(state, key + 2, 0);
  *out = state[0] ^ state[1];
}

struct counted {
  uint32_t a, b, count;
};

static void advance(struct counted *c) {
  uint32_t a = c->a, b = c->b;
  STIR(a, b);
  *c = (struct counted){a, b, c->count + 1};
}

// A subroutine would make the count secret, so the helper is inlined after all.
void counts(ONSOC_OUTPUT uint32_t *out, ONSOC_SECRET const uint32_t *key) {
  struct counted c = {key[0], key[1], 0};
  advance(&c);
  advance(&c);
  do
    advance(&c);
  while (c.count < 9);
  *out = c.a;
}

static void emit(uint32_t *out, uint32_t a, uint32_t b) {
  STIR(a, b);
  *out = a ^ b;
}

// CHECK-DAG: emit is called as emit.confined
void writes(ONSOC_OUTPUT uint32_t *out, ONSOC_SECRET const uint32_t *key) {
  emit(out, key[0], key[1]);
  emit(out + 1, key[1], key[2]);
  emit(out + 2, key[2], key[0]);
}

int main(void) {
  enum { PAGE = 1 << 16 };
  char *pages = mmap(0, 2 * PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (pages == MAP_FAILED || mprotect(pages + PAGE, PAGE, PROT_NONE))
    return 1;
  uint32_t *key = memcpy(pages + PAGE - 12, "twelve bytes", 12);
  static uint32_t out[7];
  overlaps(out, key);
  outlives(out + 1, key);
  reads_no_more(out + 2, key);
  counts(out + 3, key);
  writes(out + 4, key);
  for (int i = 0; i < 7; i++)
    printf("%08x\n", out[i]);
}
