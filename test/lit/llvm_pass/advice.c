// A refusal names the variables or the field at fault, and what would mend it.
// RUN: for level in 0 2; do \
// RUN:   not onsoc-cc -O$level -c %s -o %t.o -fno-caret-diagnostics 2>&1 \
// RUN:     | FileCheck %s --implicit-check-not=-flto --implicit-check-not=onsoc-verify || exit; \
// RUN: done

// In an overflow mode, the verifier is the first to see a fault.
// RUN: not onsoc-cc -O2 -fonsoc-overflow=wiped -c %s -o %t.o -fno-caret-diagnostics 2>&1 \
// RUN:   | FileCheck %s --check-prefix=LATE --implicit-check-not=-flto
// LATE: error: in the code for this, a secret decides an address
// LATE: note: the secret comes from 'sponge', memory behind argument 1
// LATE: note: the field 'filled' is secret here
// LATE: note: the secret comes from 'key', argument 2
// LATE: note: if 'lanes' is state that its owner keeps in DRAM between calls
// LATE: note: 'elsewhere' is not defined in this file; -flto confines it too
// LATE: note: -flto confines a call through a pointer

// The advice works.
// RUN: for mode in onchip wiped; do \
// RUN:   onsoc-cc -O2 -DONLY_ROOM -fonsoc-overflow=$mode -c %s -o %t.o || exit; \
// RUN: done

#include <onsoc.h>

#ifndef ONLY_ROOM

struct sponge {
  unsigned lanes[4], filled;
};

// CHECK: advice.c:[[#@LINE+4]]:{{[0-9]+}}: error: a secret derived from 'sponge' decides an address
// CHECK: advice.c:[[#@LINE+3]]:{{[0-9]+}}: note: the field 'filled' is secret because all of 'sponge' is; {{.*}} with ONSOC_STATE_FIELD
void absorb(ONSOC_SECRET ONSOC_OUTPUT struct sponge *sponge, unsigned word) {
  word *= 3;
  sponge->lanes[sponge->filled] ^= word;
}

// CHECK: advice.c:[[#@LINE+2]]:{{[0-9]+}}: error: a secret derived from 'key' is stored in the field 'lanes', through 'sponge', which is neither
// CHECK: note: if 'lanes' is state that its owner keeps in DRAM between calls, say so with ONSOC_STATE_FIELD
void start(struct sponge *sponge, ONSOC_SECRET unsigned key) { sponge->lanes[2] = key; }

// CHECK: advice.c:[[#@LINE+6]]:{{[0-9]+}}: error: a secret derived from 'key' decides an address in 'table'
// CHECK: advice.c:[[#@LINE+3]]:{{[0-9]+}}: note: the field 'local.filled' turns secret here
ONSOC_OUTPUT unsigned miscount(ONSOC_SECRET unsigned key, const unsigned *table) {
  struct sponge local = {{key}, 0};
  local.filled += key & 3;
  local.lanes[0] *= 5;
  return table[local.filled] + local.lanes[0];
}

void elsewhere(const unsigned *words);
int puts(const char *text);

// CHECK: error: the address of the secret 'key' is passed to 'elsewhere'
// CHECK: note: 'elsewhere' is not defined in this file; -flto confines it too
void delegate(ONSOC_SECRET const unsigned *key) { elsewhere(key); }

// CHECK: error: a secret derived from 'key' is passed to a function pointer
// CHECK: note: -flto confines a call through a pointer, if all its targets are in the link
void dispatch(void (*method)(unsigned), ONSOC_SECRET unsigned key) { method(key); }

// Linking does not bring in the code of the C library.
// CHECK: error: the address of the secret 'key' is passed to 'puts'
void print(ONSOC_SECRET const char *key) { puts(key); }

#endif

// CHECK: error: 'pool' holds a secret derived from 'key', but does not fit
// CHECK: note: -fonsoc-overflow=onchip {{.*}} -fonsoc-overflow=wiped
ONSOC_OUTPUT unsigned huge(ONSOC_SECRET const unsigned *key, unsigned index) {
  unsigned pool[2048];
  for (int i = 0; i < 2048; i++)
    pool[i] = key[i % 8] * i;
  return pool[index % 2048];
}

static void churn(unsigned *words, int count, int rounds) {
  do
    for (int i = 0; i < count; i++)
      words[i] += words[(i + 1) % count] >> 3;
  while (--rounds);
}

// CHECK: advice.c:[[#@LINE+4]]:1: error: the secrets of 'crowded' do not fit in registers: 5{{[0-9][0-9]}} bytes are live at once, and 376 are available
// CHECK: advice.c:[[#@LINE+4]]:{{[0-9]+}}: note: 'large' takes 32{{[04]}} of those bytes
// CHECK: note: 'saved' takes 200 of those bytes
// CHECK: note: -fonsoc-overflow=onchip
void crowded(ONSOC_OUTPUT unsigned *out, ONSOC_SECRET const unsigned *key, int rounds) {
  unsigned large[80] = {0};
  for (int i = 0; i < 80; i++)
    large[i] = key[i];
  churn(large, 80, rounds);
  unsigned saved[50] = {0};
  for (int i = 0; i < 50; i++)
    saved[i] = large[i];
  churn(large, 80, rounds);
  for (int i = 0; i < 80; i++)
    out[i] = large[i] ^ saved[i % 50];
}

// Fewer bytes than the registers have can still be too many.
// CHECK: error: the secrets of 'tight' do not fit in registers: 36{{[04]}} bytes are live at once, and with addresses, temporaries and partly filled registers they need more than the 376
void tight(ONSOC_OUTPUT unsigned *out, ONSOC_SECRET const unsigned *key, int rounds) {
  unsigned words[90];
  for (int i = 0; i < 90; i++)
    words[i] = key[i];
  churn(words, 90, rounds);
  for (int i = 0; i < 90; i++)
    out[i] = words[i];
}
