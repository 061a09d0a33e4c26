// Inline assembly gets secrets in registers where it leaves the choice, and its
// clobbers are scrubbed. What insists on memory is refused.
// TARGETS: all
// RUN: onsoc-cc %target %link -O2 %s -o %t && %run %t
// RUN: onsoc-cc %target -O0 -c %s -o %t.o
// RUN: not onsoc-cc %target -O2 -DMEMORY -c %s -o %t.o 2>&1 | FileCheck %s

#if defined(__x86_64__)
#define ADD "add %2, %0"
#define SUBTRACT "mov %3, %1; sub %2, %0"
#define COPY "movq (%1), %%xmm3; movq %%xmm3, %%r9; mov %%r9, (%0)"
#define CLOBBERS "xmm3", "r9"
#define EITHER "+rm"
#else
#define ADD "add %0, %0, %2"
#define SUBTRACT "mov %1, %3; sub %0, %0, %2"
// The plain function would get memory, which these instructions do not take.
#define EITHER "+r"
#ifdef __aarch64__
#define COPY "ldr d3, [%1]; fmov x9, d3; str x9, [%0]"
#define CLOBBERS "v3", "x9"
#else
#define COPY "vldr d3, [%1]; vmov r12, s6; str r12, [%0]"
#define CLOBBERS "d3", "r12"
#endif
#endif

#define CASES(X) \
  X(barriers, unsigned, __asm__("" : "+rm"(a) : "g"(b)); __asm__("" : "+g"(a), "+r"(b)); a -= b) \
  X(alternatives, unsigned, __asm__ volatile("" : "+r,m"(a))) \
  X(mixed_outputs, long, long c; __asm__(SUBTRACT : EITHER(a), "=&r"(c) : "r"(b), "r"(b * 3) : "cc"); a ^= c)
#include "Inputs/compare.h"

ONSOC_SECRET long adds(ONSOC_SECRET long a, ONSOC_SECRET long b) {
  __asm__(ADD : "=rm"(a) : "0"(a), "g"(b) : "cc");
  return a;
}

void clobbers(ONSOC_OUTPUT long *out, ONSOC_SECRET const long *key) {
  __asm__ volatile(COPY : : "r"(out), "r"(key) : "memory", CLOBBERS);
}

#ifdef MEMORY
void insists(ONSOC_SECRET long key) {
  // CHECK: assembly-operands.c:[[#@LINE+1]]:{{.*}} error: {{.*}} [store]
  __asm__ volatile("nop" : : "m"(key));
}
#endif
