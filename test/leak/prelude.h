// The types and small helpers that the leak test's programs share.

#ifndef ONSOC_TEST_LEAK_PRELUDE_H
#define ONSOC_TEST_LEAK_PRELUDE_H

#include <onsoc.h>
#include <stddef.h>
#include <stdint.h>

#define NOINLINE __attribute__((noinline))

typedef unsigned long word;

#define DEFINE_ACCESSORS(T)                                                    \
  static inline T load_##T(const void *from) {                                 \
    T value;                                                                   \
    __builtin_memcpy(&value, from, sizeof value);                              \
    return value;                                                              \
  }                                                                            \
  static inline uint8_t *store_##T(uint8_t *to, T value) {                     \
    __builtin_memcpy(to, &value, sizeof value);                                \
    return to + sizeof value;                                                  \
  }

#define DEFINE_WORD(T, BITS)                                                   \
  typedef uint##BITS##_t T;                                                    \
  DEFINE_ACCESSORS(T)                                                          \
  static inline T rotl_##T(T value, unsigned bits) {                           \
    return value << bits % BITS | value >> -bits % BITS;                       \
  }                                                                            \
  static inline T rotr_##T(T value, unsigned bits) {                           \
    return rotl_##T(value, -bits);                                             \
  }                                                                            \
  static inline T choose_##T(T bit, T if_set, T if_clear) {                    \
    return (if_set & -bit) | (if_clear & (bit - 1));                           \
  }

#define DEFINE_VECTOR(T, LANES)                                                \
  typedef T T##x##LANES __attribute__((vector_size(LANES * sizeof(T))));       \
  DEFINE_ACCESSORS(T##x##LANES)

DEFINE_WORD(u8, 8)
DEFINE_WORD(u16, 16)
DEFINE_WORD(u32, 32)
DEFINE_WORD(u64, 64)
DEFINE_VECTOR(u8, 16)
DEFINE_VECTOR(u16, 8)
DEFINE_VECTOR(u32, 4)
DEFINE_VECTOR(u32, 8)
DEFINE_VECTOR(u64, 2)

static inline void wipe_behind_barrier(void *bytes, size_t size) {
  __builtin_memset(bytes, 0, size);
  __asm__ volatile("" : : "r"(bytes) : "memory");
}

static inline void wipe_through_volatile(void *bytes, size_t size) {
  for (volatile u8 *byte = (volatile u8 *)bytes; size--; byte++)
    *byte = 0;
}

// Ordinary memory, and code that nobody has analysed (in
// tools/execution/support.c).
static volatile u32 sink;
word outside(word value);

#endif
