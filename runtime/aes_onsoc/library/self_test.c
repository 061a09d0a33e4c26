/*===- self_test.c - The known-answer test --------------------------------===*/

#include "runtime/aes_onsoc/library/backends.h"

#include <string.h>

/* Enough for every back end's three loops, and then a part of a block. */
enum { WHOLE = 23 * ONSOC_AES_BLOCK_SIZE, SIZE = WHOLE + 5 };

/* A pattern goes through XTS, CTR, ECB and CBC, whose last block depends on all
 * of the others. test/aes computes these answers with OpenSSL. */
static const struct answer {
  uint32_t key_size;
  uint8_t last_block[ONSOC_AES_BLOCK_SIZE];
} answers[] = {
    {16,
     {0x07, 0x3a, 0xf4, 0x85, 0xe9, 0x7f, 0xde, 0x92, 0x86, 0x58, 0xad, 0xb1,
      0x95, 0xd7, 0x1c, 0xd7}},
    {24,
     {0xdd, 0xf7, 0x28, 0xcd, 0x66, 0x70, 0x44, 0xef, 0x5a, 0x08, 0xef, 0xfd,
      0x50, 0xfb, 0xa8, 0xef}},
    {32,
     {0x69, 0x83, 0x2c, 0x9c, 0xbf, 0xe3, 0xfd, 0xab, 0x8c, 0x26, 0x99, 0x94,
      0x03, 0xc9, 0xa1, 0x0d}},
};

static bool gives(const struct backend *backend, const struct answer *answer) {
  uint8_t pattern[SIZE], data[SIZE], iv[ONSOC_AES_BLOCK_SIZE];
  for (size_t i = 0; i != SIZE; ++i)
    pattern[i] = i % 251;
  const uint8_t *master = pattern, *raw = pattern + 32, *nonce = pattern + 96;

  struct onsoc_aes_key key, pair;
  if (backend->wrap(&key, master, raw, answer->key_size) ||
      backend->wrap(&pair, master, raw,
                    answer->key_size | ONSOC_AES_FORMAT_XTS))
    return false;

  if (backend->xts_encrypt(&pair, master, data, pattern, SIZE, nonce, 0) ||
      backend->ctr(&key, master, data, data, SIZE,
                   memcpy(iv, nonce, sizeof iv)) ||
      backend->ecb_encrypt(&key, master, data, data, WHOLE) ||
      backend->cbc_encrypt(&key, master, data, data, WHOLE,
                           memcpy(iv, nonce, sizeof iv)) ||
      memcmp(iv, answer->last_block, sizeof iv) != 0)
    return false;

  return !backend->cbc_decrypt(&key, master, data, data, WHOLE,
                               memcpy(iv, nonce, sizeof iv)) &&
         !backend->ecb_decrypt(&key, master, data, data, WHOLE) &&
         !backend->ctr(&key, master, data, data, SIZE,
                       memcpy(iv, nonce, sizeof iv)) &&
         !backend->xts_decrypt(&pair, master, data, data, SIZE, nonce, 0) &&
         memcmp(data, pattern, SIZE) == 0;
}

bool onsoc_aes_passes_self_test(const struct backend *backend) {
  for (size_t i = 0; i != sizeof answers / sizeof *answers; ++i)
    if (!gives(backend, &answers[i]))
      return false;
  return true;
}
