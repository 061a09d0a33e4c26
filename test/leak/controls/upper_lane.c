// Only the last lane of the last vector register remembers the secret.

// entry: subject(secret*)
// leaks: residue

#include "../prelude.h"

__attribute__((naked)) void subject(const u32 *key) {
#if defined(__AVX2__)
  __asm__("vinserti128 $1, (%rdi), %ymm15, %ymm15; ret");
#elif defined(__x86_64__)
  __asm__("movhps (%rdi), %xmm15; ret");
#elif defined(__aarch64__)
  __asm__("ld1 {v31.s}[3], [x0]; ret");
#elif defined(__riscv)
  __asm__("fld ft11, (a0); ret");
#elif __ARM_ARCH_PROFILE == 'M'
  __asm__("vldr s15, [r0]; bx lr");
#else
  __asm__("vld1.32 {d31[1]}, [r0]; bx lr");
#endif
}
