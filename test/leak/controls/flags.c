// Only the flags remember the secret.

// entry: subject(secret*)
// leaks: residue

#include "../prelude.h"

__attribute__((naked)) void subject(const u32 *key) {
#if defined(__x86_64__)
  __asm__("cmpl $0, (%rdi); ret");
#elif defined(__aarch64__)
  __asm__("ldr w0, [x0]; cmp w0, #0; mov w0, #0; ret");
#elif defined(__riscv)
  // Only the sticky bits tell whether it was inexact.
  __asm__("lw a0, (a0); fcvt.s.w ft0, a0; fmv.d.x ft0, zero; li a0, 0; ret");
#else
  __asm__("ldr r0, [r0]; cmp r0, #0; mov r0, sp; bx lr");
#endif
}
