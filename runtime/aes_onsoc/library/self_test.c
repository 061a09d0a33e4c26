/*===- self_test.c - The known-answer test --------------------------------===*/

#include "runtime/aes_onsoc/library/backends.h"

#include <string.h>

/* Enough for each loop of every back end, and then a part of a block. */
enum { WHOLE = 135 * ONSOC_AES_BLOCK_SIZE, SIZE = WHOLE + 5 };
/* More sectors than share one expansion of the tweak key. */
enum { SECTORS = 5, SECTOR_SIZE = 73 };

/* A pattern goes through each mode. The last is CBC, whose IV is GCM's tag, and
 * whose last block depends on all of the others. test/aes computes these
 * answers with OpenSSL. */
static const struct answer {
  uint32_t key_size;
  uint8_t last_block[ONSOC_AES_BLOCK_SIZE];
} answers[] = {
    {16,
     {0xdb, 0x55, 0x0a, 0xec, 0xbc, 0xfc, 0x44, 0xbb, 0xeb, 0x01, 0x4b, 0x52,
      0x40, 0x16, 0xba, 0x9e}},
    {24,
     {0xa8, 0xfb, 0xae, 0xa4, 0x30, 0x35, 0x82, 0xa8, 0x55, 0x12, 0xed, 0x77,
      0x4f, 0x2f, 0xe8, 0x21}},
    {32,
     {0x6b, 0x50, 0x5c, 0x02, 0x26, 0x08, 0x6f, 0xc9, 0xc4, 0x1d, 0x02, 0x7a,
      0xaf, 0xbb, 0xfc, 0xf4}},
};

static bool gives(const struct backend *backend, const struct answer *answer) {
  uint8_t pattern[SIZE], data[SIZE], iv[ONSOC_AES_BLOCK_SIZE], tag[sizeof iv];
  for (size_t i = 0; i != SIZE; ++i)
    pattern[i] = i % 251;
  const uint8_t *master = pattern, *raw = pattern + 32, *nonce = pattern + 96;

  struct onsoc_aes_key key, pair;
  if (backend->wrap(&key, master, raw, answer->key_size) ||
      backend->wrap(&pair, master, raw,
                    answer->key_size | ONSOC_AES_FORMAT_XTS))
    return false;

  if (backend->xts_encrypt(&pair, master, data, pattern, SIZE, nonce, 0) ||
      backend->xts_encrypt_sectors(&pair, master, data, data, SECTOR_SIZE,
                                   SECTORS, nonce) ||
      backend->ctr(&key, master, data, data, SIZE,
                   memcpy(iv, nonce, sizeof iv)) ||
      backend->gcm_encrypt(&key, master, data, data, SIZE, nonce, pattern, SIZE,
                           tag) ||
      backend->ecb_encrypt(&key, master, data, data, WHOLE) ||
      backend->cbc_encrypt(&key, master, data, data, WHOLE,
                           memcpy(iv, tag, sizeof iv)) ||
      memcmp(iv, answer->last_block, sizeof iv) != 0)
    return false;

  return !backend->cbc_decrypt(&key, master, data, data, WHOLE,
                               memcpy(iv, tag, sizeof iv)) &&
         !backend->ecb_decrypt(&key, master, data, data, WHOLE) &&
         !backend->gcm_decrypt(&key, master, data, data, SIZE, nonce, pattern,
                               SIZE, tag) &&
         !backend->ctr(&key, master, data, data, SIZE,
                       memcpy(iv, nonce, sizeof iv)) &&
         !backend->xts_decrypt_sectors(&pair, master, data, data, SECTOR_SIZE,
                                       SECTORS, nonce) &&
         !backend->xts_decrypt(&pair, master, data, data, SIZE, nonce, 0) &&
         memcmp(data, pattern, SIZE) == 0;
}

bool onsoc_aes_passes_self_test(const struct backend *backend) {
  for (size_t i = 0; i != sizeof answers / sizeof *answers; ++i)
    if (!gives(backend, &answers[i]))
      return false;
  return true;
}
