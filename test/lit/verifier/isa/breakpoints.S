// Execution may go on after a breakpoint, but not after a compiler's trap.
// TARGETS: all
// RUN: %cases object %target

#if defined(__x86_64__)
#define BREAKPOINT int3
#define TRAP ud2
#define READ mov (%rsi), %rax
#define PUBLISH mov %rax, (%rdi)
#define FINISH xor %eax, %eax; ret
#elif defined(__aarch64__)
#define BREAKPOINT brk 0xf000
#define TRAP brk 1
#define READ ldr x2, [x1]
#define PUBLISH str x2, [x0]
#define FINISH mov x2, xzr; ret
#else
.syntax unified
#define BREAKPOINT bkpt 0
#define TRAP udf 254
#define READ ldr r2, [r1]
#define PUBLISH str r2, [r0]
#define FINISH mov r2, #0; bx lr
#endif

// resumes(public*, secret*) => leaks store
  BREAKPOINT
  BREAKPOINT
  READ
  PUBLISH
  FINISH

// resumes_harmlessly(output*, secret*) => proved
  BREAKPOINT
  READ
  PUBLISH
  FINISH

// handler_sees_the_registers(public*, secret*) => leaks call
  READ
  BREAKPOINT
  FINISH

// trap_is_final(public*, secret*) => unused
  TRAP
  READ
  PUBLISH
