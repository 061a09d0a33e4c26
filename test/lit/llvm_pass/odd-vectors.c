// Vectors of bool, of odd sizes and without an instruction for the operation.
// TARGETS: all riscv64
// RUN: onsoc-cc %target %link -O2 %s -o %t && %run %t

typedef _Bool b3 __attribute__((ext_vector_type(3)));
typedef _Bool b8 __attribute__((ext_vector_type(8)));
typedef _Bool b128 __attribute__((ext_vector_type(128)));
typedef unsigned char v2b __attribute__((ext_vector_type(2)));
typedef unsigned char v16b __attribute__((ext_vector_type(16)));
typedef short v8s __attribute__((ext_vector_type(8)));
typedef unsigned v3u __attribute__((ext_vector_type(3)));
typedef unsigned v4u __attribute__((ext_vector_type(4)));
typedef unsigned long long v2q __attribute__((ext_vector_type(2)));

#define CASES(X) \
  X(bool3, b3, a[p % 3] = b[n % 3]) \
  X(bool8, b8, a[n % 8] = b[p % 8]) \
  X(bool128, b128, a[n % 128] = b[p % 128]) \
  X(boolcvt, v8s, a = __builtin_convertvector(__builtin_convertvector(a, b8), v8s)) \
  X(lane2b, v2b, a[n % 2] = b[p % 2]) \
  X(lane3, v4u, v3u c = a.xyz; c[n % 3] = b[p % 3]; a.xyz = c) \
  X(vshift, v16b, a = a << (b & 7)) \
  X(vdiv, v4u, a = a / (b | 1)) \
  X(vdivq, v2q, a = a % (b | 1)) \
  X(vdivc, v4u, a = a % 3329) \
  X(vsat, v8s, a = __builtin_elementwise_add_sat(a, b)) \
  X(vclz, v4u, a = __builtin_elementwise_clzg(a, b) + __builtin_elementwise_ctzg(b, a)) \
  X(vany, v16b, a[0] = __builtin_reduce_or(a == b)) \
  X(vshuf, v16b, a = __builtin_shufflevector(a, b))
#include "Inputs/compare.h"
