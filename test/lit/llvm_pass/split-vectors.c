// Arm without NEON passes a vector element by element, so few secret ones stay in registers.
// RUN: for flags in thumbv7em-none-eabi{,hf} 'armv7a-linux-gnueabihf -mfpu=vfpv3-d16'; do \
// RUN:   onsoc-cc --target=$flags -O2 -c %s -o %t.o && onsoc-verify %t.o && \
// RUN:   not onsoc-cc --target=$flags -O2 -DSTACKED -c %s -o %t.o 2>&1 | FileCheck %s || exit; \
// RUN: done

// Helium has registers for them, although confined code otherwise does without it.
// RUN: onsoc-cc --target=thumbv8.1m.main-none-eabihf -mcpu=cortex-m55 -O2 -DHELIUM -S %s -o - \
// RUN:   | FileCheck %s --check-prefix=HELIUM

#include <onsoc.h>

typedef unsigned words __attribute__((vector_size(16)));
typedef unsigned char bytes __attribute__((vector_size(16)));

// HELIUM-LABEL: second:
// HELIUM: vmov r0, s1
ONSOC_OUTPUT unsigned second(ONSOC_SECRET words key) { return key[1] * 3; }

// HELIUM-LABEL: after:
// HELIUM: ldr [[KEY:r[0-9]+]], [r1]
// HELIUM: str {{.*}}, [r0]
void after(words unused, ONSOC_OUTPUT unsigned *out, ONSOC_SECRET const unsigned *key) {
  *out = *key * 3;
}

#ifndef HELIUM
ONSOC_SECRET words square(ONSOC_SECRET words key) { return key * key; }
#endif

#ifdef STACKED
// CHECK: error: the secret parameter 'b' of 'two' would be passed on the stack; {{.*}} [store]
// CHECK: note: this CPU has no vector registers, {{.*}} pass a pointer
ONSOC_SECRET words two(ONSOC_SECRET words a, ONSOC_SECRET words b) { return a * b; }

// CHECK: error: the result of 'narrow' would be returned in memory; {{.*}} [store]
// CHECK: note: this CPU has no vector registers
ONSOC_SECRET bytes narrow(ONSOC_SECRET const bytes *key) { return *key + 1; }
#endif
