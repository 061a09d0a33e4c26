// Each IR argument gets the kind and the number of the parameter that it is part of.
// TARGETS: all
// RUN: onsoc-cc %target -O2 -c %s -o %t.o
// RUN: llvm-strings %t.o | FileCheck %s

#include <onsoc.h>
#include <stdint.h>

// CHECK-LABEL: global declared_earlier
// CHECK:       parameter 1 output* p
// CHECK-NEXT:  parameter 2 secret* p
void declared_earlier(ONSOC_OUTPUT char *out, const char *key);
void declared_earlier(char *out, ONSOC_SECRET const char *key);
void declared_earlier(char *out, const char *key) { *out = *key; }

// CHECK-LABEL: global pair
// CHECK:       parameter 1 public i32
// CHECK-NEXT:  parameter 2 secret
// CHECK:       parameter 3 output* p
struct two {
  long a, b;
};
void pair(int n, ONSOC_SECRET struct two key, ONSOC_OUTPUT long *out) {
  *out = key.a * n + key.b;
}

// CHECK-LABEL: global wide
// CHECK:       parameter 2 secret i64
// CHECK-NEXT:  result output i8
ONSOC_OUTPUT uint8_t wide(int n, ONSOC_SECRET uint64_t key) { return key >> n; }

// CHECK-LABEL: global far
// CHECK:       parameter 9 secret* p
// CHECK-NEXT:  parameter 10 onchip* p
void far(long a, long b, long c, long d, long e, long f, long g, long h,
         ONSOC_SECRET const long *key, ONSOC_ONCHIP long *sram) {
  *sram = *key;
}

// CHECK-LABEL: global lanes
// CHECK:       parameter 1 public f32
// CHECK-NEXT:  parameter 2 secret v128
// CHECK-NEXT:  result secret v128
typedef uint32_t vector __attribute__((vector_size(16)));
ONSOC_SECRET vector lanes(float unused, ONSOC_SECRET vector key) {
  return key + key;
}

// CHECK-LABEL: global state
// CHECK:       parameter 1 secret-output* p
void state(ONSOC_SECRET ONSOC_OUTPUT uint32_t *s) { s[0] += s[1]; }
