// Wide integers and builtins on secrets are confined, and give the right results.
// TARGETS: all riscv64
// RUN: onsoc-cc %target %link -O2 -Xclang -fexperimental-max-bitint-width=256 %s -o %t && %run %t

typedef unsigned _BitInt(100) u100;
typedef unsigned _BitInt(128) u128;
typedef unsigned _BitInt(192) u192;
typedef _BitInt(256) s256;

#define CASES(X) \
  X(shl64, uint64_t, a = a << n % 64 ^ (int64_t)b >> n % 61) \
  X(shl100, u100, a = a << n % 100) \
  X(shl128, u128, a <<= n % 128) \
  X(shr128, u128, a >>= p % 128) \
  X(shl192, u192, a = a << n % 192) \
  X(sar256, s256, a >>= n % 256) \
  X(rot64, uint64_t, a = __builtin_rotateleft64(a, n)) \
  X(rot128, u128, a = a << n % 128 | a >> -n % 128) \
  X(clz, uint64_t, a = __builtin_clzg(a, 64) + 100 * __builtin_ctzg(b, 64) + 10000 * __builtin_clzg((uint8_t)a, 8) + __builtin_ctzg((uint16_t)a, 16)) \
  X(clz128, u128, a = __builtin_clzg(a >> n % 128, 128) + 256 * __builtin_ctzg(b << n % 128, 128)) \
  X(pop, u128, a = __builtin_popcountg(a) + 256 * __builtin_parityll(b)) \
  X(first_set, uint64_t, a = __builtin_ffsll(a) + 256 * __builtin_clrsbll(b) + __builtin_ffs(n)) \
  X(rev, uint64_t, a = __builtin_bitreverse64(a) ^ __builtin_bswap64(b)) \
  X(mul256, u192, a *= b) \
  X(div256, u192, a %= b | 1) \
  X(cmp256, s256, a = a < b) \
  X(minmax128, u128, a = a < b ? a : b) \
  X(sat, int64_t, a = __builtin_elementwise_add_sat(a, b) ^ __builtin_elementwise_sub_sat((uint64_t)a, (uint64_t)b)) \
  X(sat32, int32_t, a = __builtin_elementwise_add_sat(a, b) ^ __builtin_elementwise_sub_sat((uint32_t)a, (uint32_t)b)) \
  X(ovf128, u128, u128 c; a = __builtin_mul_overflow(a, b, &c); a += c) \
  X(addc, uint64_t, unsigned long long c; a = __builtin_addcll(a, b, n & 1, &c); a ^= c)
#include "Inputs/compare.h"
