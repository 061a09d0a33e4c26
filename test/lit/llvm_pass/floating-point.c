// Floating point on secrets is confined, and gives the right results.
// TARGETS: all
// RUN: onsoc-cc %target %link -O2 -ffp-contract=off %s -o %t && %run %t

typedef float v4f __attribute__((ext_vector_type(4)));
typedef unsigned v4u __attribute__((ext_vector_type(4)));

// 32-bit Arm converts 64-bit integers in a library.
typedef unsigned long word;

#define CASES(X) \
  X(multiply_add, double, a = a * b + 1.5) \
  X(divide, float, a = a / (b * b + 1)) \
  X(fcmp, double, a = a < b ? a : b + 1) \
  X(fneq, double, a = a != b ? 3.0 : 4.0) \
  X(root, double, a = __builtin_elementwise_sqrt(a * a)) \
  X(b2f, float, a = a < b) \
  X(u2f, word, a = (word)((float)(a >> n % 3) / 2)) \
  X(vf, v4f, a = a * b - b) \
  X(vfcvt, v4u, a = __builtin_convertvector(__builtin_convertvector(a >> 1, v4f), v4u)) \
  X(lanef, v4f, a[n % 4] = b[p % 4])
#include "Inputs/compare.h"
