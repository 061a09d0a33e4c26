// HMAC-SHA-256 as it is often written, with five calls to the compression
// function. If each were inlined, it would take five times as long to compile.

#include <onsoc.h>
#include <stddef.h>
#include <stdint.h>

static const uint32_t initial[8] = {0x6a09e667, 0xbb67ae85, 0x3c6ef372,
                                    0xa54ff53a, 0x510e527f, 0x9b05688c,
                                    0x1f83d9ab, 0x5be0cd19};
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

static uint32_t rotate(uint32_t x, int n) { return x >> n | x << (32 - n); }

static void compress(uint32_t hash[8], uint32_t w[16]) {
  uint32_t a = hash[0], b = hash[1], c = hash[2], d = hash[3];
  uint32_t e = hash[4], f = hash[5], g = hash[6], h = hash[7];
  for (int round = 0; round < 64; round += 16) {
#pragma clang loop unroll(full)
    for (int i = 0; i < 16; i++) {
      const uint32_t t = h + (rotate(e, 6) ^ rotate(e, 11) ^ rotate(e, 25)) +
                         (g ^ (e & (f ^ g))) + round_constants[round + i] +
                         w[i];
      const uint32_t u = (rotate(a, 2) ^ rotate(a, 13) ^ rotate(a, 22)) +
                         ((a & b) | (c & (a | b)));
      h = g, g = f, f = e, e = d + t, d = c, c = b, b = a, a = t + u;
      const uint32_t x = w[(i + 1) % 16], y = w[(i + 14) % 16];
      w[i] += (rotate(x, 7) ^ rotate(x, 18) ^ x >> 3) + w[(i + 9) % 16] +
              (rotate(y, 17) ^ rotate(y, 19) ^ y >> 10);
    }
  }
  hash[0] += a, hash[1] += b, hash[2] += c, hash[3] += d;
  hash[4] += e, hash[5] += f, hash[6] += g, hash[7] += h;
}

static uint32_t load(const uint8_t *bytes) {
  return (uint32_t)bytes[0] << 24 | bytes[1] << 16 | bytes[2] << 8 | bytes[3];
}

static void start(uint32_t hash[8], uint32_t block[16], const uint8_t key[32],
                  uint32_t pad) {
  for (int i = 0; i < 8; i++) {
    hash[i] = initial[i];
    block[i] = load(key + 4 * i) ^ pad;
    block[i + 8] = pad;
  }
}

// The word at that offset of the message, followed by 0x80 and zeros.
static uint32_t padded_word(const uint8_t *message, size_t size,
                            size_t offset) {
  uint32_t word = 0;
  for (size_t i = offset; i < offset + 4; i++)
    word = word << 8 | (i < size ? message[i] : i == size ? 0x80 : 0);
  return word;
}

void hmac_sha256(ONSOC_OUTPUT uint8_t tag[32], const uint8_t *message,
                 size_t size, ONSOC_SECRET const uint8_t key[32]) {
  const uint64_t bits = 8 * (64 + (uint64_t)size);
  uint32_t inner[8], outer[8], block[16];
  start(inner, block, key, 0x36363636);
  compress(inner, block);
  for (; size >= 64; message += 64, size -= 64) {
    for (int i = 0; i < 16; i++)
      block[i] = load(message + 4 * i);
    compress(inner, block);
  }
  for (size_t offset = 0; offset <= size + 8; offset += 64) {
    for (int i = 0; i < 16; i++)
      block[i] = padded_word(message, size, offset + 4 * i);
    if (offset + 64 > size + 8)
      block[14] = bits >> 32, block[15] = (uint32_t)bits;
    compress(inner, block);
  }

  start(outer, block, key, 0x5c5c5c5c);
  compress(outer, block);
  for (int i = 0; i < 8; i++)
    block[i] = inner[i], block[i + 8] = 0;
  block[8] = 0x80000000, block[15] = 8 * (64 + 32);
  compress(outer, block);
  for (int i = 0; i < 32; i++)
    tag[i] = (uint8_t)(outer[i / 4] >> (24 - i % 4 * 8));
}
