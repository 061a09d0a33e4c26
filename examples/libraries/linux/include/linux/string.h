#include <linux/types.h>

static inline void memzero_explicit(void *bytes, size_t size) {
  memset(bytes, 0, size);
  __asm__ volatile("" : : "r"(bytes) : "memory");
}
