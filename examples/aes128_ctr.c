// AES-128 (FIPS 197) in counter mode, on the AES instructions of x86-64 or
// AArch64. The eleven round keys stay in vector registers.

#include "bytes.h"
#include "examples.h"

enum { BLOCK_SIZE = 16, ROUNDS = 10 };

typedef uint8_t block __attribute__((vector_size(BLOCK_SIZE)));
typedef uint32_t columns __attribute__((vector_size(BLOCK_SIZE)));
typedef uint64_t halves __attribute__((vector_size(BLOCK_SIZE)));

#if defined(__x86_64__) && defined(__AES__)
#include <wmmintrin.h>

static uint32_t sub_word(uint32_t word) {
  return _mm_cvtsi128_si32(_mm_aeskeygenassist_si128(_mm_set1_epi32(word), 0));
}

static block encrypt(block input, const block keys[ROUNDS + 1]) {
  __m128i state = (__m128i)(input ^ keys[0]);
  for (int round = 1; round < ROUNDS; round++)
    state = _mm_aesenc_si128(state, (__m128i)keys[round]);
  return (block)_mm_aesenclast_si128(state, (__m128i)keys[ROUNDS]);
}

#elif defined(__aarch64__) && defined(__ARM_FEATURE_AES)
#include <arm_neon.h>

// ShiftRows changes nothing when all four columns are equal.
static uint32_t sub_word(uint32_t word) {
  return ((columns)vaeseq_u8((block)vdupq_n_u32(word), vdupq_n_u8(0)))[0];
}

static block encrypt(block state, const block keys[ROUNDS + 1]) {
  for (int round = 0; round < ROUNDS - 1; round++)
    state = vaesmcq_u8(vaeseq_u8(state, keys[round]));
  return vaeseq_u8(state, keys[ROUNDS - 1]) ^ keys[ROUNDS];
}

#else
#error "compile with -maes on x86-64, or -march=armv8-a+crypto on AArch64"
#endif

static void expand_key(block keys[ROUNDS + 1], const uint8_t key[16]) {
  uint32_t w[4], round_constant = 1;
  memcpy(w, key, sizeof w);
  memcpy(&keys[0], key, BLOCK_SIZE);
  for (int round = 1; round <= ROUNDS; round++) {
    w[0] ^= sub_word(w[3] >> 8 | w[3] << 24) ^ round_constant;
    w[1] ^= w[0];
    w[2] ^= w[1];
    w[3] ^= w[2];
    keys[round] = (block)(columns){w[0], w[1], w[2], w[3]};
    round_constant = round_constant << 1 ^ (round_constant >> 7) * 0x11b;
  }
}

void aes128_ctr(uint8_t *out, const uint8_t *in, size_t size,
                const uint8_t key[16], const uint8_t counter[16]) {
  block keys[ROUNDS + 1];
  expand_key(keys, key);

  uint64_t high = load_be64(counter), low = load_be64(counter + 8);
  while (size > 0) {
    const halves number = {__builtin_bswap64(high), __builtin_bswap64(low)};
    const block stream = encrypt((block)number, keys);
    if (size < BLOCK_SIZE) {
      for (size_t i = 0; i < size; i++)
        out[i] = in[i] ^ stream[i];
      return;
    }
    block text;
    memcpy(&text, in, BLOCK_SIZE);
    text ^= stream;
    memcpy(out, &text, BLOCK_SIZE);
    if (++low == 0)
      high++;
    in += BLOCK_SIZE;
    out += BLOCK_SIZE;
    size -= BLOCK_SIZE;
  }
}
