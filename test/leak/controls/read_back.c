// An output may be read back, and written again with the same value.

// entry: subject(output*, secret*)
// leaks: none

#include "../prelude.h"

__attribute__((naked)) void subject(u32 *out, const u32 *key) {
#if defined(__x86_64__)
  __asm__("movl (%rsi), %eax; movl %eax, (%rdi); movl (%rdi), %eax\n"
          "movl %eax, (%rdi); movl $0, %eax; ret");
#elif defined(__aarch64__)
  __asm__("ldr w1, [x1]; str w1, [x0]; ldr w1, [x0]\n"
          "str w1, [x0]; mov w1, #0; ret");
#elif defined(__riscv)
  __asm__("lw a1, (a1); sw a1, (a0); lw a1, (a0); sw a1, (a0); li a1, 0; ret");
#else
  __asm__("ldr r1, [r1]; str r1, [r0]; ldr r1, [r0]\n"
          "str r1, [r0]; mov r1, sp; bx lr");
#endif
}
