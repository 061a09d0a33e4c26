// Each IR argument gets the kind of the parameter that it is part of, and the
// object says where it travels.
// TARGETS: all
// RUN: onsoc-cc %target -O2 -c %s -o %t.o
// RUN: llvm-strings %t.o | FileCheck %s --check-prefixes=CHECK,%ARCH

#include <onsoc.h>
#include <stdint.h>

// CHECK: function declared_earlier(output*@{{rdi|x0|r0}}, secret*@
void declared_earlier(ONSOC_OUTPUT char *out, const char *key);
void declared_earlier(char *out, ONSOC_SECRET const char *key);
void declared_earlier(char *out, const char *key) { *out = *key; }

// X86_64:  function pair(secret@rsi, secret@rdx, output*@rcx)
// AARCH64: function pair(secret@x1+x2, output*@x3)
// ARM:     function pair(secret@r1+r2, output*@r3)
// THUMB:   function pair(secret@r1+r2, output*@r3)
struct two {
  long a, b;
};
void pair(int n, ONSOC_SECRET struct two key, ONSOC_OUTPUT long *out) {
  *out = key.a * n + key.b;
}

// X86_64:  function wide(secret@rsi) -> output@rax:1
// AARCH64: function wide(secret@x1) -> output@x0:4
// ARM:     function wide(secret@r2+r3) -> output@r0:4
// THUMB:   function wide(secret@r2+r3) -> output@r0:4
ONSOC_OUTPUT uint8_t wide(int n, ONSOC_SECRET uint64_t key) { return key >> n; }

// X86_64:  function far(secret*@stack+16, onchip*@stack+24)
// AARCH64: function far(secret*@stack+0, onchip*@stack+8)
// ARM:     function far(secret*@stack+16, onchip*@stack+20)
// THUMB:   function far(secret*@stack+16, onchip*@stack+20)
void far(long a, long b, long c, long d, long e, long f, long g, long h,
         ONSOC_SECRET const long *key, ONSOC_ONCHIP long *sram) {
  *sram = *key;
}

// X86_64:  function lanes(secret@xmm1) -> secret@xmm0
// AARCH64: function lanes(secret@q1) -> secret@q0
// ARM:     function lanes(secret@q1) -> secret@q0
// THUMB:   function lanes(secret@q1) -> secret@q0
typedef uint32_t vector __attribute__((vector_size(16)));
ONSOC_SECRET vector lanes(float unused, ONSOC_SECRET vector key) {
  return key + key;
}

// CHECK: function state(secret-output*@
void state(ONSOC_SECRET ONSOC_OUTPUT uint32_t *s) { s[0] += s[1]; }
