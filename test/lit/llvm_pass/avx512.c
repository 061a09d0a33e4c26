// With AVX-512, scalars are parked in all 32 vector registers, at every width.
// RUN: onsoc-cc -O2 -march=x86-64-v4 -c %s -o %t.o -Rpass=onsoc 2>&1 | FileCheck %s --check-prefix=FITS
// RUN: llvm-objdump -d %t.o | FileCheck %s
// RUN: not onsoc-cc -O2 -march=x86-64-v3 -c %s -o %t.o 2>&1 | FileCheck %s --check-prefix=AVX2

// The code runs only on a processor that has the instructions.
// RUN: onsoc-cc -O2 -march=x86-64-v4 -I%S/Inputs -DCOMPARE -c %s -Dmain=compare -o %t.o
// RUN: echo 'int compare(void); int main(void) { return __builtin_cpu_supports("x86-64-v4") && compare(); }' \
// RUN:   | %stock-cc %link -xc - -xnone %t.o -o %t && %t

// FITS: confined 'in_xmm'{{.*}} 2168 are available
// AVX2: error: the secrets of 'in_ymm' do not fit
// CHECK-LABEL: <in_xmm>:
// CHECK-NOT: {{%[yz]mm}}
// CHECK: %xmm20
// CHECK-LABEL: <in_ymm>:
// CHECK-NOT: %zmm
// CHECK: %ymm16
// CHECK-LABEL: <in_zmm>:
// CHECK: %zmm

#include <onsoc.h>
#include <stdint.h>

#define STIR(N, word, from, to, rounds)                                        \
  word s[N];                                                                   \
  for (int i = 0; i < N; i++)                                                  \
    s[i] = from + i;                                                           \
  for (unsigned round = rounds; round--;)                                      \
    for (int i = 0; i < N; i++)                                                \
      s[i] += s[(i + 1) % N] ^ s[(i + 7) % N] >> 3;                            \
  for (int i = 0; i < N; i++)                                                  \
    to = to * 3 + s[i]

#ifdef COMPARE
typedef uint32_t words __attribute__((vector_size(64)));
typedef uint32_t four __attribute__((vector_size(16)));
#define CASES(X)                                                               \
  X(wide_words, uint64_t, STIR(150, uint64_t, b, a, p % 4))                    \
  X(narrow_words, uint32_t, STIR(170, uint32_t, b, a, p % 4))                  \
  X(secret_lane, words, a[n % 16] = b[n / 16 % 16])                            \
  X(short_secret_lane, four, a[n % 4] = b[n / 4 % 4])                          \
  X(masked_load, words, a = (words)(a > 77777777) & in[1])                     \
  X(blend, words, words m = (words)(a > b); a = (m & in[1]) | (~m & (a + 7)))
#include "compare.h"
#else
#define STATE(name, N)                                                         \
  ONSOC_SECRET uint64_t name(ONSOC_SECRET uint64_t key, unsigned rounds) {     \
    uint64_t sum = 0;                                                          \
    STIR(N, uint64_t, key, sum, rounds);                                       \
    return sum;                                                                \
  }
STATE(in_xmm, 60)
STATE(in_ymm, 100)
STATE(in_zmm, 150)
#endif
