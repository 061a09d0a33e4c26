// State fields in the caller's memory may be written and rewritten, beside a
// public counter. Anything else in the struct takes no secret.
// TARGETS: all
// RUN: %stock-cc %target %link -O1 %s -o %t.stock && %run %t.stock > %t.expected
// RUN: for level in 0 2; do \
// RUN:   onsoc-cc %target %link -O$level %s -o %t && %run %t | diff %t.expected - || exit; \
// RUN: done
// RUN: onsoc-verify %t | FileCheck %s
// RUN: not onsoc-cc %target -O2 -DFAULTS -c %s -o %t.o 2>&1 | FileCheck %s --check-prefix=FAULT

// CHECK: assumes: 'hash' is secret state that its owner keeps in DRAM

#include <onsoc.h>
#include <stdio.h>
#include <string.h>

struct context {
  unsigned char block[6];
  unsigned char used;
  unsigned hash[2];
  unsigned total;
  ONSOC_OUTPUT ONSOC_SECRET unsigned pad;
};
ONSOC_STATE_FIELD(struct context, block);
ONSOC_STATE_FIELD(struct context, hash);

void init(struct context *c, ONSOC_SECRET const unsigned *key) {
  memset(c, 0, sizeof *c);
  memcpy(c->hash, key, sizeof c->hash);
  c->pad = key[2];
}

static void compress(unsigned *hash, const unsigned char *block) {
  for (int i = 0; i < 6; i++)
    hash[i & 1] = hash[~i & 1] * 33 + block[i];
}

void update(struct context *c, ONSOC_SECRET const char *text, size_t size) {
  for (c->total += size; size--;) {
    c->block[c->used++] = *text++;
    if (c->used == sizeof c->block)
      compress(c->hash, c->block), c->used = 0;
  }
}

void assign(struct context *to, const struct context *from) { *to = *from; }

void copy(struct context *to, const struct context *from) {
  memcpy(to, from, sizeof *to);
}

static void wipe(void *memory, size_t size) { explicit_bzero(memory, size); }

ONSOC_OUTPUT unsigned final(struct context *c) {
  unsigned tag = c->hash[0] ^ c->hash[1] ^ c->pad;
  for (unsigned i = 0; i < c->used; i++)
    tag += c->block[i];
  wipe(c, sizeof *c);
  return tag;
}

#ifdef FAULTS
// FAULT-DAG: state.c:[[#@LINE+1]]:{{.*}} error: {{.*}}'hash' is stored {{.*}} [store]
void into_counter(struct context *c) { c->total = c->hash[0]; }

// FAULT-DAG: state.c:[[#@LINE+1]]:{{.*}} error: {{.*}}'pad' decides a branch{{.*}} [branch]
void branch(struct context *c) { if (c->pad) puts("odd"); }

// FAULT-DAG: state.c:[[#@LINE+1]]:{{.*}} error: {{.*}} is stored {{.*}} [store]
void export(char *to, struct context *c) { memcpy(to, c, sizeof *c); }

// FAULT-DAG: state.c:[[#@LINE+1]]:{{.*}} error: {{.*}} is stored {{.*}} [store]
void anywhere(struct context *c, int at) { ((char *)c)[at] = c->pad; }

// FAULT-DAG: state.c:[[#@LINE+1]]:{{.*}} error: the address of the secret 'block' is passed to 'puts'
void escape(struct context *c) { puts((char *)c->block); }
#endif

int main(void) {
  static const unsigned key[] = {0x1234567, 0x89abcde, 0xf00d};
  struct context a, b, c;
  init(&a, key);
  update(&a, "a first piece", 13);
  assign(&b, &a);
  update(&b, "and a second", 12);
  copy(&c, &b);
  printf("%u %u\n", c.total, c.used);
  printf("%x\n", final(&a));
  printf("%x\n", final(&c));
  printf("%x\n", final(&c));
}
