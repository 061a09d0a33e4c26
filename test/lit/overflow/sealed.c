// Where the key comes from, and what a sealed stack refuses.
// TARGETS: x86_64 aarch64
// RUN: onsoc-cc %target -O2 -fonsoc-overflow=sealed -c %s -o %t.o
// RUN: onsoc-verify %t.o | FileCheck %s --check-prefixes=PROVED,CPU
// RUN: llvm-strip --strip-unneeded %t.o && onsoc-verify %t.o
// PROVED: work: proved
// PROVED-DAG: assumes: AES-128 under a fixed key is as good as a random permutation
// CPU-DAG: assumes: the CPU's random numbers cannot be predicted

// A kernel whose flags promise no generator is asked for the key.
// RUN: onsoc-cc %target -O2 -fonsoc-overflow=sealed -fonsoc-kernel -DIRQS=ONSOC_IRQS_OFF -c %s -o %t.o
// RUN: onsoc-verify --kernel %t.o | FileCheck %s --check-prefixes=PROVED,KERNEL
// KERNEL-DAG: assumes: 'onsoc_seal_key' gives a secret that no earlier load

// RUN: for fault in BRANCH INDEX OUTSIDE BY_VALUE; do \
// RUN:   not onsoc-cc %target -O2 -fonsoc-overflow=sealed -D$fault -c %s -o %t.o 2>&1 \
// RUN:     | FileCheck %s --check-prefix=$fault || exit; \
// RUN: done
// RUN: for flags in "%target -mgeneral-regs-only" --target=armv7a-linux-gnueabihf; do \
// RUN:   not onsoc-cc $flags -O2 -fonsoc-overflow=sealed -c %s -o %t.o 2>&1 \
// RUN:     | FileCheck %s --check-prefix=TARGET || exit; \
// RUN: done
// TARGET: error: {{.*}} -fonsoc-overflow=sealed needs x86-64 or AArch64, with its vector registers

#include <onsoc.h>

#ifndef IRQS
#define IRQS
#endif
#ifdef BY_VALUE
// BY_VALUE: error: {{.*}} cannot overflow, since it takes the secret 'salt' by value
#define SIZE ONSOC_SECRET unsigned salt, unsigned size
#else
#define SIZE unsigned size
enum { salt = 1 };
#endif

unsigned elsewhere(void);
volatile unsigned plain;

__attribute__((noinline)) static void step(unsigned *table, unsigned size) {
  table[size % 600] *= table[size % 7];
#if defined(BRANCH)
  // BRANCH: sealed.c:[[#@LINE+1]]:{{.*}} error: {{.*}} [branch]
  if (table[5])
    plain = 1;
#elif defined(INDEX)
  // INDEX: sealed.c:[[#@LINE+1]]:{{.*}} error: {{.*}} [address]
  table[1] = table[table[5] % 256];
#elif defined(OUTSIDE)
  // OUTSIDE: error: {{.*}} calls 'elsewhere', {{.*}} -flto
  table[0] += elsewhere();
#endif
}

IRQS void work(ONSOC_OUTPUT unsigned *out, ONSOC_SECRET const unsigned *key, SIZE) {
  unsigned table[600];
  for (int i = 0; i < 600; i++)
    table[i] = key[i] + salt;
  step(table, size);
  *out = table[size % 500];
}
