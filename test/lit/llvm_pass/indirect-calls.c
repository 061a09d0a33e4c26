// A call through a pointer is confined if all its targets are known.
// TARGETS: all
// RUN: onsoc-cc %target %link -O2 %s -o %t && %run %t && onsoc-verify %t | FileCheck %s
// CHECK: seal: proved
// RUN: %stock-cc %target %link -O2 %s -o %t.stock && %run %t.stock
// RUN: not onsoc-verify --entry 'seal(output*, secret*)' %t.stock

// Another file could set the pointer, until the link shows that none does.
// RUN: not onsoc-cc %target -O2 -Dstatic= -c %s -o %t.o 2>&1 | grep 'error: .*\[call\]'
// RUN: onsoc-cc %target -O2 -Dstatic= -flto %s -o %t && %run %t

#include <onsoc.h>

struct implementation {
  unsigned (*table)(unsigned);
  unsigned (*mix)(unsigned);
};

// It has the same type, and would be refused if it were taken for a target.
static unsigned look_up(unsigned x) { return "lookup"[x % 6]; }
static unsigned triple(unsigned x) { return x * 3; }
static unsigned flip(unsigned x) { return x ^ 0xff; }

static struct implementation portable = {look_up, triple};
static struct implementation fast = {look_up, flip};
static const struct implementation *chosen = &portable;

void seal(ONSOC_OUTPUT unsigned *out, ONSOC_SECRET const unsigned *key) {
  *out = chosen->mix(key[0]) + key[1];
}

int main(void) {
  unsigned key[2] = {5, 1}, first, second;
  seal(&first, key);
  chosen = &fast;
  seal(&second, key);
  return first != 16 || second != 251 || chosen->table(0) != 'l';
}
