// Linked into every program that is run, in place of a C library.

#include <stddef.h>
#include <stdint.h>

// The return address of the function under test.
__attribute__((aligned(4))) void finish(void) { __builtin_trap(); }

// Stands for code that nobody has analysed. It overwrites every register that
// the calling convention lets it.
__attribute__((aligned(4), section("unanalysed"))) unsigned long
outside(unsigned long value) {
#if defined(__x86_64__)
  __asm__ volatile(".irp r, rax, rcx, rdx, rsi, rdi, r8, r9, r10, r11\n"
                   "mov $-1, %%\\r\n"
                   ".endr\n"
#ifdef __AVX__
                   "vzeroupper\n"
#endif
                   ".irp n, 0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15\n"
                   "pcmpeqb %%xmm\\n, %%xmm\\n\n"
                   ".endr" ::
                       : "rax", "rcx", "rdx", "rsi", "rdi", "r8", "r9", "r10",
                         "r11");
#elif defined(__aarch64__)
  __asm__ volatile(".irp n, 0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17\n"
                   "mov x\\n, #-1\n"
                   ".endr\n"
                   ".irp n, 0,1,2,3,4,5,6,7,16,17,18,19,20,21,22,23,24,25,26,"
                   "27,28,29,30,31\n"
                   "movi v\\n\\().16b, #255\n"
                   ".endr\n"
                   ".irp n, 8,9,10,11,12,13,14,15\n"
                   "mov v\\n\\().d[1], x0\n"
                   ".endr" ::
                       : "x0", "x1", "x2", "x3", "x4", "x5", "x6", "x7", "x8",
                         "x9", "x10", "x11", "x12", "x13", "x14", "x15", "x16",
                         "x17");
#elif defined(__riscv)
  __asm__ volatile(
      ".irp n, 5,6,7,10,11,12,13,14,15,16,17,28,29,30,31\n"
      "li x\\n, -1\n"
      ".endr\n"
      ".irp n, 0,1,2,3,4,5,6,7,10,11,12,13,14,15,16,17,28,29,30,31\n"
      "fmv.d.x f\\n, t0\n"
      ".endr" ::
          : "t0", "t1", "t2", "t3", "t4", "t5", "t6", "a0", "a1", "a2", "a3",
            "a4", "a5", "a6", "a7");
#elif __ARM_ARCH_PROFILE == 'M'
  __asm__ volatile(".irp r, r0, r1, r2, r3, r12\n"
                   "mvn \\r, #0\n"
                   ".endr\n"
                   ".irp n, 0,1,2,3,4,5,6,7\n"
                   "vmov d\\n, r0, r0\n"
                   ".endr" ::
                       : "r0", "r1", "r2", "r3", "r12");
#else
  __asm__ volatile(".irp r, r0, r1, r2, r3, r12\n"
                   "mvn \\r, #0\n"
                   ".endr\n"
                   ".irp n, 0,1,2,3,8,9,10,11,12,13,14,15\n"
                   "vmov.i8 q\\n, #255\n"
                   ".endr" ::
                       : "r0", "r1", "r2", "r3", "r12");
#endif
  return value * 5 + 3;
}

// What compilers call by themselves.

void *memcpy(void *to, const void *from, size_t size) {
  while (size--)
    ((char *)to)[size] = ((const char *)from)[size];
  return to;
}

void *memmove(void *to, const void *from, size_t size) {
  if ((uintptr_t)to > (uintptr_t)from)
    return memcpy(to, from, size);
  for (size_t i = 0; i < size; i++)
    ((char *)to)[i] = ((const char *)from)[i];
  return to;
}

void *memset(void *to, int byte, size_t size) {
  while (size--)
    ((char *)to)[size] = (char)byte;
  return to;
}

#ifdef __arm__
#define ALIGNED_VARIANTS(name, parameters, body)                               \
  void __aeabi_##name parameters body void __aeabi_##name##4 parameters        \
      body void __aeabi_##name##8 parameters body
ALIGNED_VARIANTS(memcpy, (void *to, void *from, size_t size),
                 { memcpy(to, from, size); })
ALIGNED_VARIANTS(memmove, (void *to, void *from, size_t size),
                 { memmove(to, from, size); })
ALIGNED_VARIANTS(memset, (void *to, size_t size, int byte),
                 { memset(to, byte, size); })
ALIGNED_VARIANTS(memclr, (void *to, size_t size), { memset(to, 0, size); })
#endif

uintptr_t __stack_chk_guard = 0x5eed;
void __stack_chk_fail(void) { __builtin_trap(); }

// Named by 32-bit Arm's unwinding tables and division routines.
void __aeabi_unwind_cpp_pr0(void) {}
void __aeabi_unwind_cpp_pr1(void) {}
int raise(int signal) { return signal; }
