// Words from and to bytes, at any alignment.

#ifndef ONSOC_EXAMPLES_BYTES_H
#define ONSOC_EXAMPLES_BYTES_H

#include <stdint.h>
#include <string.h>

#if __BYTE_ORDER__ != __ORDER_LITTLE_ENDIAN__
#error "the examples assume a little-endian target"
#endif

static inline uint32_t load_le32(const uint8_t *bytes) {
  uint32_t word;
  memcpy(&word, bytes, sizeof word);
  return word;
}

static inline void store_le32(uint8_t *bytes, uint32_t word) {
  memcpy(bytes, &word, sizeof word);
}

static inline uint32_t load_be32(const uint8_t *bytes) {
  return __builtin_bswap32(load_le32(bytes));
}

static inline void store_be32(uint8_t *bytes, uint32_t word) {
  store_le32(bytes, __builtin_bswap32(word));
}

static inline uint64_t load_be64(const uint8_t *bytes) {
  return (uint64_t)load_be32(bytes) << 32 | load_be32(bytes + 4);
}

#endif
