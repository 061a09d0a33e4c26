// Poly1305 (RFC 8439), with numbers modulo 2^130 - 5 held in five 26-bit limbs
// so that every product fits in 64 bits.

#include "bytes.h"
#include "examples.h"

enum { BLOCK_SIZE = 16, LIMB_BITS = 26, LIMB_MASK = (1 << LIMB_BITS) - 1 };

struct number {
  uint32_t limb[5];
};

static inline struct number load_number(const uint8_t bytes[16]) {
  return (struct number){{
      load_le32(bytes) & LIMB_MASK,
      load_le32(bytes + 3) >> 2 & LIMB_MASK,
      load_le32(bytes + 6) >> 4 & LIMB_MASK,
      load_le32(bytes + 9) >> 6,
      load_le32(bytes + 12) >> 8,
  }};
}

static void add(struct number *sum, const struct number *term) {
  for (int i = 0; i < 5; i++)
    sum->limb[i] += term->limb[i];
}

// What overflows 130 bits comes back in at the bottom, times 5.
static void multiply(struct number *product, const struct number *factor) {
  const uint32_t *r = factor->limb;
  const uint32_t wrapped[9] = {5 * r[1], 5 * r[2], 5 * r[3], 5 * r[4], r[0],
                               r[1],     r[2],     r[3],     r[4]};
  const struct number h = *product;
  uint64_t column = 0;
  for (int i = 0; i < 5; i++) {
    for (int j = 0; j < 5; j++)
      column += (uint64_t)h.limb[j] * wrapped[4 + i - j];
    product->limb[i] = column & LIMB_MASK;
    column >>= LIMB_BITS;
  }
  column = product->limb[0] + 5 * column;
  product->limb[0] = column & LIMB_MASK;
  product->limb[1] += column >> LIMB_BITS;
}

// Brings a number below twice the modulus to its least value, but for bit 130.
static void reduce(struct number *h) {
  uint32_t too_large = 5;
  for (int i = 0; i < 5; i++)
    too_large = (too_large + h->limb[i]) >> LIMB_BITS;

  uint32_t carry = 5 * too_large;
  for (int i = 0; i < 5; i++) {
    carry += h->limb[i];
    h->limb[i] = carry & LIMB_MASK;
    carry >>= LIMB_BITS;
  }
}

void poly1305(uint8_t tag[16], const uint8_t *message, size_t size,
              const uint8_t key[32]) {
  static const struct number clamp = {
      {0x3ffffff, 0x3ffff03, 0x3ffc0ff, 0x3f03fff, 0x00fffff}};
  struct number r = load_number(key), h = {0};
  for (int i = 0; i < 5; i++)
    r.limb[i] &= clamp.limb[i];

  // Each block gets a 1 above its last byte.
  for (size_t done = 0; done < size; done += BLOCK_SIZE) {
    const size_t left = size - done;
    struct number block;
    if (left >= BLOCK_SIZE) {
      block = load_number(message + done);
      block.limb[4] |= 1 << 24;
    } else {
      uint8_t padded[BLOCK_SIZE];
      for (size_t i = 0; i < BLOCK_SIZE; i++)
        padded[i] = i < left ? message[done + i] : i == left;
      block = load_number(padded);
    }
    add(&h, &block);
    multiply(&h, &r);
  }
  reduce(&h);

  uint64_t sum = 0;
  for (int i = 0; i < 4; i++) {
    uint32_t word = h.limb[i] >> 6 * i | h.limb[i + 1] << (LIMB_BITS - 6 * i);
    sum += (uint64_t)word + load_le32(key + 16 + 4 * i);
    store_le32(tag + 4 * i, (uint32_t)sum);
    sum >>= 32;
  }
}
