// The sticky status bits show nothing of a secret, and the caller's are kept.
// TARGETS: all riscv64
// RUN: onsoc-cc %target %link -O2 %s -o %t -lm && %run %t | FileCheck %s

// The control: stock code leaves them set, and the verifier sees it.
// RUN: %stock-cc %target %link -O2 %s -o %t -lm && %run %t | FileCheck %s --check-prefix=STOCK
// RUN: not onsoc-verify %t --entry='third(output*, secret*)' | FileCheck %s --check-prefix=CAUGHT

// CHECK: inexact 0, the caller's 1, the callee's 1, upward 1
// STOCK: inexact 1
// CAUGHT: third: leaks
// CAUGHT: {{mxcsr|fpsr|fpscr|fflags}}

#include <fenv.h>
#include <onsoc.h>
#include <stdio.h>

__attribute__((noinline)) void third(ONSOC_OUTPUT double *out, ONSOC_SECRET const double *key) {
  *out = *key / 3;
}

__attribute__((noinline)) void around_calls(ONSOC_OUTPUT double *out, ONSOC_SECRET const double *key,
                                            void (*between)(void), int count) {
  for (int i = 0; i < count; i++) {
    between();
    out[i] = key[i] / 3;
  }
}

void in_assembly(ONSOC_OUTPUT double *out, ONSOC_SECRET const double *key) {
  double x = *key;
#if defined(__x86_64__)
  __asm__("mulsd %0, %0" : "+x"(x));
#elif defined(__aarch64__)
  __asm__("sqadd %d0, %d0, %d0" : "+w"(x));
#elif defined(__riscv)
  __asm__("fmul.d %0, %0, %0" : "+f"(x));
#else
  __asm__("vqadd.s16 %P0, %P0, %P0" : "+w"(x));
#endif
  *out = x;
}

#ifdef __ARM_NEON
#include <arm_neon.h>
void saturates(ONSOC_OUTPUT int16x8_t *out, ONSOC_SECRET const int16x8_t *key) {
  *out = vqrdmulhq_n_s16(*key, 20159);
}
#endif

static void change_status(void) {
  fesetround(FE_UPWARD);
  feraiseexcept(FE_INVALID);
}

int main(void) {
  static volatile int count = 2;
  double key[2] = {count, count}, out[2];
  feclearexcept(FE_ALL_EXCEPT);
  feraiseexcept(FE_DIVBYZERO);
  third(out, key);
  around_calls(out, key, change_status, count);
  const int raised = fetestexcept(FE_ALL_EXCEPT);
  volatile double tiny = 0x1p-80;
  printf("inexact %d, the caller's %d, the callee's %d, upward %d\n", !!(raised & FE_INEXACT),
         !!(raised & FE_DIVBYZERO), !!(raised & FE_INVALID), 1 + tiny > 1);
  return out[1] < 0.6;
}
