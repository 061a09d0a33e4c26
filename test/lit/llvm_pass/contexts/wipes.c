// However a local context is wiped, it stays in registers and its counter stays
// public.
// RUN: %stock-cc -O1 -DFORM=1 %s -o %t.stock && %t.stock > %t.expected
// RUN: for form in 1 2 3 4 5 6 7 8 9 10 11 12; do for level in 0 2; do \
// RUN:   echo form $form; onsoc-cc -O$level -DFORM=$form %s -o %t && %t | diff %t.expected - || exit; \
// RUN: done; done
// RUN: onsoc-cc -Oz -DFORM=1 -c %s -o %t.o
// RUN: onsoc-cc -O2 -D_FORTIFY_SOURCE=2 -DFORM=4 -c %s -o %t.o

// The same forms on an overflow stack.
// RUN: for form in 1 4 5 7 9; do \
// RUN:   onsoc-cc -O2 -fonsoc-overflow=onchip -DSUMS=300 -DFORM=$form -c %s -o %t.o || exit; \
// RUN: done

// What only looks like a wipe is still a call that is given the secret.
// RUN: for form in 13 14; do not onsoc-cc -O2 -DFORM=$form -c %s -o %t.o 2>&1 | FileCheck %s || exit; done
// CHECK: error: 'c' holds a secret{{.*}} its address is passed to

#include <onsoc.h>
#include <stdio.h>
#include <string.h>

#ifndef SUMS
#define SUMS 3
#endif

struct context {
  unsigned char buffer[24];
  size_t used;
  unsigned long sum[SUMS];
};

static void clear(void *memory, size_t size) { memset(memory, 0, size); }
__attribute__((weak)) void observe(void *memory, size_t size) {}
void *(*const volatile fixed)(void *, int, size_t) = memset;
void *(*volatile changeable)(void *, int, size_t) = memset;

void wipe(void *memory, size_t size) {
  volatile unsigned char *byte = memory;
#if FORM == 1
  for (size_t i = 0; i < size; i++)
    byte[i] = 0;
#elif FORM == 2
  while (size--)
    byte[size] = 0xff;
#elif FORM == 3
  for (volatile long *word = memory; size; size -= sizeof(long))
    *word++ = 0;
#elif FORM == 4
  explicit_bzero(memory, size);
#elif FORM == 5
  fixed(memory, 0, size);
#elif FORM == 6
  void *(*volatile local)(void *, int, size_t) = memset;
  local(memory, 0, size);
#elif FORM == 7
  static void (*volatile helper)(void *, size_t) = clear;
  helper(memory, size);
#elif FORM == 8
  volatile unsigned char *volatile hidden = memory;
  for (size_t i = 0; i < size;)
    hidden[i++] = 0;
#elif FORM == 9
  memset(memory, 0, size);
  observe(memory, size);
#elif FORM == 10
  for (size_t i = 0; i < size; i++)
    byte[i] = i * 77;
#elif FORM == 11
  // Of a length that is not known.
  for (size_t i = 0; i < size - (size_t)stdout % 2; i++)
    byte[i] = 0;
#elif FORM == 12
  for (size_t i = 0; i < size; i++) {
    byte[i] = 0;
    __asm__ volatile("" : : "r"(byte) : "memory");
  }
#elif FORM == 13
  changeable(memory, 0, size);
#elif FORM == 14
  observe(memory, size);
#endif
}

ONSOC_OUTPUT unsigned long mac(ONSOC_SECRET const char *text, size_t size) {
  struct context c = {.sum = {1, 2, 3}};
  for (size_t i = 0; i < size; i++) {
    c.buffer[c.used++] = text[i];
    if (c.used == sizeof c.buffer)
      for (; c.used; c.used--)
        c.sum[(c.used + i) % SUMS] = c.sum[0] * 31 + c.buffer[c.used - 1];
  }
  unsigned long tag = c.sum[0] ^ c.sum[1] ^ c.sum[2];
  for (size_t i = 0; i < c.used; i++)
    tag = tag * 7 + c.buffer[i];
  wipe(&c, sizeof c);
  return tag;
}

int main(void) {
  for (size_t size = 0; size < 60; size++)
    printf("%lx\n", mac("Pack my box with five dozen liquor jugs, then with five more", size));
}
