// ChaCha20 (RFC 8439). Its sixteen words of state are more than the general
// registers of x86-64 or ARMv7 hold, so a stock compiler spills some of them.

#include "bytes.h"
#include "examples.h"

enum { BLOCK_SIZE = 64 };

static uint32_t rotl(uint32_t word, int bits) {
  return word << bits | word >> (32 - bits);
}

static inline void quarter_round(uint32_t x[16], int a, int b, int c, int d) {
  x[a] += x[b];
  x[d] = rotl(x[d] ^ x[a], 16);
  x[c] += x[d];
  x[b] = rotl(x[b] ^ x[c], 12);
  x[a] += x[b];
  x[d] = rotl(x[d] ^ x[a], 8);
  x[c] += x[d];
  x[b] = rotl(x[b] ^ x[c], 7);
}

static void make_key_stream(uint32_t x[16], const uint8_t key[32],
                            const uint8_t nonce[12], uint32_t counter) {
  uint32_t initial[16] = {0x61707865, 0x3320646e, 0x79622d32, 0x6b206574};
  for (int i = 0; i < 8; i++)
    initial[4 + i] = load_le32(key + 4 * i);
  initial[12] = counter;
  for (int i = 0; i < 3; i++)
    initial[13 + i] = load_le32(nonce + 4 * i);

  for (int i = 0; i < 16; i++)
    x[i] = initial[i];
  for (int round = 0; round < 20; round += 2) {
    quarter_round(x, 0, 4, 8, 12);
    quarter_round(x, 1, 5, 9, 13);
    quarter_round(x, 2, 6, 10, 14);
    quarter_round(x, 3, 7, 11, 15);
    quarter_round(x, 0, 5, 10, 15);
    quarter_round(x, 1, 6, 11, 12);
    quarter_round(x, 2, 7, 8, 13);
    quarter_round(x, 3, 4, 9, 14);
  }
  for (int i = 0; i < 16; i++)
    x[i] += initial[i];
}

void chacha20_xor(uint8_t *out, const uint8_t *in, size_t size,
                  const uint8_t key[32], const uint8_t nonce[12],
                  uint32_t counter) {
  while (size > 0) {
    uint32_t stream[16];
    make_key_stream(stream, key, nonce, counter++);
    if (size < BLOCK_SIZE) {
      for (size_t i = 0; i < size; i++)
        out[i] = in[i] ^ (uint8_t)(stream[i / 4] >> 8 * (i % 4));
      return;
    }
    for (int i = 0; i < 16; i++)
      store_le32(out + 4 * i, load_le32(in + 4 * i) ^ stream[i]);
    in += BLOCK_SIZE;
    out += BLOCK_SIZE;
    size -= BLOCK_SIZE;
  }
}
