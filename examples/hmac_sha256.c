// HMAC (RFC 2104) over SHA-256 (FIPS 180-4). The padded key, the message
// schedule and both hash states are secret, and all stay in registers.

#include "bytes.h"
#include "examples.h"

enum { BLOCK_SIZE = 64 };

struct state {
  uint32_t word[8];
};

static const struct state initial_state = {{0x6a09e667, 0xbb67ae85, 0x3c6ef372,
                                            0xa54ff53a, 0x510e527f, 0x9b05688c,
                                            0x1f83d9ab, 0x5be0cd19}};

static const uint32_t round_constants[64] = {
    0x428a2f98, 0x71374491, 0xb5c0fbcf, 0xe9b5dba5, 0x3956c25b, 0x59f111f1,
    0x923f82a4, 0xab1c5ed5, 0xd807aa98, 0x12835b01, 0x243185be, 0x550c7dc3,
    0x72be5d74, 0x80deb1fe, 0x9bdc06a7, 0xc19bf174, 0xe49b69c1, 0xefbe4786,
    0x0fc19dc6, 0x240ca1cc, 0x2de92c6f, 0x4a7484aa, 0x5cb0a9dc, 0x76f988da,
    0x983e5152, 0xa831c66d, 0xb00327c8, 0xbf597fc7, 0xc6e00bf3, 0xd5a79147,
    0x06ca6351, 0x14292967, 0x27b70a85, 0x2e1b2138, 0x4d2c6dfc, 0x53380d13,
    0x650a7354, 0x766a0abb, 0x81c2c92e, 0x92722c85, 0xa2bfe8a1, 0xa81a664b,
    0xc24b8b70, 0xc76c51a3, 0xd192e819, 0xd6990624, 0xf40e3585, 0x106aa070,
    0x19a4c116, 0x1e376c08, 0x2748774c, 0x34b0bcb5, 0x391c0cb3, 0x4ed8aa4a,
    0x5b9cca4f, 0x682e6ff3, 0x748f82ee, 0x78a5636f, 0x84c87814, 0x8cc70208,
    0x90befffa, 0xa4506ceb, 0xbef9a3f7, 0xc67178f2};

static uint32_t rotr(uint32_t word, int bits) {
  return word >> bits | word << (32 - bits);
}

// Replaces sixteen words of the message schedule with the next sixteen.
static void advance_schedule(uint32_t w[16]) {
  for (int i = 0; i < 16; i++) {
    const uint32_t x = w[(i + 1) % 16], y = w[(i + 14) % 16];
    w[i] += (rotr(x, 7) ^ rotr(x, 18) ^ x >> 3) + w[(i + 9) % 16] +
            (rotr(y, 17) ^ rotr(y, 19) ^ y >> 10);
  }
}

// Uses the block up as its message schedule.
static void compress(struct state *state, uint32_t block[16]) {
  uint32_t *s = state->word;
  uint32_t a = s[0], b = s[1], c = s[2], d = s[3];
  uint32_t e = s[4], f = s[5], g = s[6], h = s[7];
  for (int round = 0; round < 64; round += 16) {
    if (round > 0)
      advance_schedule(block);
    for (int i = 0; i < 16; i++) {
      const uint32_t t1 = h + (rotr(e, 6) ^ rotr(e, 11) ^ rotr(e, 25)) +
                          ((e & f) ^ (~e & g)) + round_constants[round + i] +
                          block[i];
      const uint32_t t2 = (rotr(a, 2) ^ rotr(a, 13) ^ rotr(a, 22)) +
                          ((a & b) ^ (a & c) ^ (b & c));
      h = g, g = f, f = e, e = d + t1;
      d = c, c = b, b = a, a = t1 + t2;
    }
  }
  s[0] += a, s[1] += b, s[2] += c, s[3] += d;
  s[4] += e, s[5] += f, s[6] += g, s[7] += h;
}

// Sets a byte of the block that was zero.
static void put_byte(uint32_t block[16], size_t index, uint8_t byte) {
  block[index / 4] |= (uint32_t)byte << (24 - 8 * (index % 4));
}

// Fills a block that was zero from the bytes at `offset`, as far as they go.
static void fill_block(uint32_t block[16], const uint8_t *bytes, size_t size,
                       size_t offset) {
  if (offset + BLOCK_SIZE <= size) {
    for (int i = 0; i < 16; i++)
      block[i] = load_be32(bytes + offset + 4 * i);
  } else {
    for (size_t i = offset; i < size; i++)
      put_byte(block, i % BLOCK_SIZE, bytes[i]);
  }
}

// HMAC is a chain of three hashes, the first only if the key is long.
enum hash { KEY_HASH, INNER_HASH, OUTER_HASH };

struct hmac {
  uint32_t key[16];
  struct state digest; // Of the hash before.
};

// The inner and outer hashes start with a block of padded key. The outer one
// then takes the digest before it; the others take `size` bytes.
static struct state sha256(enum hash which, const struct hmac *hmac,
                           const uint8_t *bytes, size_t size) {
  const uint32_t pad = which == INNER_HASH ? 0x36363636 : 0x5c5c5c5c;
  const size_t first = which == KEY_HASH ? 0 : 1;
  const uint64_t bits = 8 * ((uint64_t)first * BLOCK_SIZE + size);
  const size_t last = first + (size + sizeof bits) / BLOCK_SIZE;
  struct state state = initial_state;
  for (size_t n = 0; n <= last; n++) {
    uint32_t block[16] = {0};
    if (n < first)
      for (int i = 0; i < 16; i++)
        block[i] = hmac->key[i] ^ pad;
    else if (which == OUTER_HASH)
      memcpy(block, &hmac->digest, sizeof hmac->digest);
    else
      fill_block(block, bytes, size, (n - first) * BLOCK_SIZE);

    if (n == first + size / BLOCK_SIZE)
      put_byte(block, size % BLOCK_SIZE, 0x80);
    if (n == last)
      block[14] = bits >> 32, block[15] = (uint32_t)bits;
    compress(&state, block);
  }
  return state;
}

void hmac_sha256(uint8_t tag[32], const uint8_t *message, size_t size,
                 const uint8_t *key, size_t key_size) {
  const size_t sizes[] = {key_size, size, sizeof(struct state)};
  struct hmac hmac = {0};
  enum hash next = KEY_HASH;
  if (key_size <= BLOCK_SIZE) {
    fill_block(hmac.key, key, key_size, 0);
    next = INNER_HASH;
  }
  // A helper that holds secrets is inlined at each call, so one call in a loop
  // makes a third of the code that three calls would.
  for (; next <= OUTER_HASH; next++) {
    hmac.digest =
        sha256(next, &hmac, next == KEY_HASH ? key : message, sizes[next]);
    if (next == KEY_HASH)
      memcpy(hmac.key, &hmac.digest, sizeof hmac.digest);
  }
  for (int i = 0; i < 8; i++)
    store_be32(tag + 4 * i, hmac.digest.word[i]);
}
