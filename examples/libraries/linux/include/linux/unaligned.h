// For little-endian targets.

#include <linux/types.h>

static inline u32 get_unaligned_le32(const void *from) {
  u32 word;
  memcpy(&word, from, sizeof word);
  return word;
}

static inline u64 get_unaligned_le64(const void *from) {
  u64 word;
  memcpy(&word, from, sizeof word);
  return word;
}

static inline void put_unaligned_le64(u64 word, void *to) {
  memcpy(to, &word, sizeof word);
}
