// Where the function that gives a kernel its seal key is defined, it is checked too.
// TARGETS: x86_64 aarch64
// DEFINE: %{build} = onsoc-cc %target -O2 -fonsoc-overflow=sealed -fonsoc-kernel -c %s -o %t.o
// RUN: %{build} && ld.lld -static -e0 %t.o -o %t && onsoc-verify --kernel %t
//
// It needs interrupts off, and so does what calls it.
// RUN: %{build} -DSTRAY && ld.lld -static -e0 %t.o -o %t
// RUN: not onsoc-verify --kernel %t | FileCheck %s
// CHECK: onsoc_seal_key: unknown
// CHECK-NEXT: it needs interrupts off, and is called by a function that is not checked
//
// RUN: not %{build} -DKEY=++calls 2>&1 | FileCheck %s --check-prefix=PUBLIC
// RUN: not %{build} '-DKEY=master << 8 ^ (unsigned char)++calls' 2>&1 | FileCheck %s --check-prefix=PUBLIC
// PUBLIC: 'onsoc_seal_key' cannot give a seal key: not every byte of its result is secret
//
// In another file, it is assumed until the verifier is given that too.
// RUN: %{build} -DELSEWHERE && onsoc-verify --kernel %t.o | FileCheck %s --check-prefix=ASSUMED
// ASSUMED: assumes: 'onsoc_seal_key' does nothing else
// RUN: echo '__int128 onsoc_seal_key(void) { return 7; }' | %stock-cc %target -xc -c - -o %t.plain.o
// RUN: not onsoc-verify --kernel %t.o %t.plain.o | FileCheck %s --check-prefix=PLAIN
// RUN: ld.lld -static -e0 %t.o %t.plain.o -o %t
// RUN: not onsoc-verify --kernel %t | FileCheck %s --check-prefix=PLAIN
// RUN: ld.lld -shared %t.o %t.plain.o -o %t.so
// RUN: not onsoc-verify --kernel %t.so
// PLAIN: 'onsoc_seal_key' cannot give a seal key: it is not annotated

#include <onsoc.h>

#ifndef KEY
#define KEY master
#endif

ONSOC_SECRET unsigned __int128 master;
unsigned long calls;

#ifndef ELSEWHERE
ONSOC_IRQS_OFF ONSOC_SECRET unsigned __int128 onsoc_seal_key(void) { return KEY; }
#endif

ONSOC_IRQS_OFF void work(ONSOC_OUTPUT unsigned *out, ONSOC_SECRET const unsigned *key, unsigned at) {
  unsigned table[600];
  for (int i = 0; i < 600; i++)
    table[i] = key[i] * 3;
  *out = table[at % 512];
}

#ifdef STRAY
void stray(void) {
#ifdef __x86_64__
  __asm__("call onsoc.seal.open.kernel");
#else
  __asm__("bl onsoc.seal.open.kernel");
#endif
}
#endif
