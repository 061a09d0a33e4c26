// What the random C programs share.

#ifndef ONSOC_SOAK_SOUNDNESS_PRELUDE_H
#define ONSOC_SOAK_SOUNDNESS_PRELUDE_H

#include <stdarg.h>

typedef unsigned long word;
typedef word *pointer;
typedef word pair __attribute__((vector_size(2 * sizeof(word))));
typedef struct {
  word padding[40];
  pointer last;
} large;
typedef struct {
  pointer first, second, third;
} triple;

#define NOINLINE __attribute__((noinline))
#define PARAMETERS pointer v, pointer pub, pointer key, pointer out, word one
#define ARGUMENTS v, pub, key, out, one

// Hides a value from the optimiser, though not from the verifier.
#define HIDDEN(value)                                                          \
  ({                                                                           \
    __typeof__((value) + 0) hidden = (value);                                  \
    __asm__("" : "+r"(hidden));                                                \
    hidden;                                                                    \
  })
#define ESCAPE(address) __asm__ volatile("" : : "r"(address) : "memory")

// Without this, nearly every stock function would break `residue`.
#if defined(__x86_64__)
#define CLEAR_REGISTERS()                                                      \
  __asm__ volatile(".irp r, rax, rcx, rdx, rsi, rdi, r8, r9, r10, r11\n"       \
                   "xor %%\\r, %%\\r\n.endr\n"                                 \
                   "pxor %%xmm0, %%xmm0; pxor %%xmm1, %%xmm1\n"                \
                   "cmp %%eax, %%eax" ::                                       \
                       : "rax", "rcx", "rdx", "rsi", "rdi", "r8", "r9", "r10", \
                         "r11", "xmm0", "xmm1", "cc", "memory")
#elif defined(__aarch64__)
#define CLEAR_REGISTERS()                                                      \
  __asm__ volatile(".irp n, 0,1,2,3,4,5,8,9,10,11,12\nmov x\\n, #0\n.endr\n"   \
                   "movi d0, #0; movi d1, #0; cmp x0, #0" ::                   \
                       : "x0", "x1", "x2", "x3", "x4", "x5", "x8", "x9",       \
                         "x10", "x11", "x12", "v0", "v1", "cc", "memory")
#elif defined(__riscv)
#define CLEAR_REGISTERS()                                                      \
  __asm__ volatile(".irp r, a0, a1, a2, a3, a4, a5, a6, a7, t0, t1\n"          \
                   "li \\r, 0\n.endr" ::                                       \
                       : "a0", "a1", "a2", "a3", "a4", "a5", "a6", "a7", "t0", \
                         "t1", "memory")
#elif __ARM_ARCH_PROFILE == 'M'
#define CLEAR_REGISTERS()                                                      \
  __asm__ volatile(".irp r, r0, r1, r2, r3, r12, lr\nmov \\r, #0\n.endr\n"     \
                   "cmp r0, #0" ::                                             \
                       : "r0", "r1", "r2", "r3", "r12", "lr", "cc", "memory")
#else
#define CLEAR_REGISTERS()                                                      \
  __asm__ volatile(".irp r, r0, r1, r2, r3, r12, lr\nmov \\r, #0\n.endr\n"     \
                   "vmov.i32 q8, #0; cmp r0, #0" ::                            \
                       : "r0", "r1", "r2", "r3", "r12", "lr", "d16", "d17",    \
                         "cc", "memory")
#endif

// In outside.c.
pointer outside_identity(pointer value);
pointer outside_load(const pointer *array, word index);
void outside_store(pointer *array, word index, pointer value);
pointer outside_last(large argument);
triple outside_triple(pointer value);
void outside_keep(pointer value);
pointer outside_fetch(void);
void outside_nothing(void);

#endif
