/*===- aes.h - AES whose keys stay in registers ---------------------------===*/

#ifndef ONSOC_AES_H
#define ONSOC_AES_H

#include <onsoc/aes_key.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Link with libonsoc_aes.a. Any compiler will do.
 *
 * `master` is 32 random bytes, in on-chip memory where there is any. Buffers
 * need no alignment, and `out` is `in` or does not overlap it. Any number of
 * threads may use one key. Each function returns 0, or writes nothing and
 * returns
 *
 *   -EINVAL        for a size that it does not take, a key of the other kind
 *                  (XTS or not), or an XTS key whose halves are equal;
 *   -EKEYREJECTED  if `key` was not wrapped under `master`, or is damaged;
 *   -ENODEV        if no back end both runs on this CPU and passes its test. */

/* Wraps a key of 16, 24 or 32 bytes. `raw` is the caller's to wipe. */
int onsoc_aes_setkey(struct onsoc_aes_key *key, const uint8_t master[32],
                     const uint8_t *raw, size_t size);

/* Wraps the data key followed by a different tweak key: 32, 48 or 64 bytes. */
int onsoc_aes_xts_setkey(struct onsoc_aes_key *key, const uint8_t master[32],
                         const uint8_t *raw, size_t size);

/* `size` is a multiple of 16. */
int onsoc_aes_ecb_encrypt(const struct onsoc_aes_key *key,
                          const uint8_t master[32], uint8_t *out,
                          const uint8_t *in, size_t size);
int onsoc_aes_ecb_decrypt(const struct onsoc_aes_key *key,
                          const uint8_t master[32], uint8_t *out,
                          const uint8_t *in, size_t size);

/* `size` is a multiple of 16. `iv` is updated, so that a next call continues.
 */
int onsoc_aes_cbc_encrypt(const struct onsoc_aes_key *key,
                          const uint8_t master[32], uint8_t *out,
                          const uint8_t *in, size_t size, uint8_t iv[16]);
int onsoc_aes_cbc_decrypt(const struct onsoc_aes_key *key,
                          const uint8_t master[32], uint8_t *out,
                          const uint8_t *in, size_t size, uint8_t iv[16]);

/* Any size. `iv` is a 128-bit big-endian counter. It advances by one for each
 * block or part of one, so a next call continues with a fresh block. */
int onsoc_aes_ctr(const struct onsoc_aes_key *key, const uint8_t master[32],
                  uint8_t *out, const uint8_t *in, size_t size, uint8_t iv[16]);

/* One data unit of at least 16 bytes. Encryption takes at most 2^20 blocks
 * (16 MiB). `iv` is left as it is. */
int onsoc_aes_xts_encrypt(const struct onsoc_aes_key *key,
                          const uint8_t master[32], uint8_t *out,
                          const uint8_t *in, size_t size, uint8_t iv[16]);
int onsoc_aes_xts_decrypt(const struct onsoc_aes_key *key,
                          const uint8_t master[32], uint8_t *out,
                          const uint8_t *in, size_t size, uint8_t iv[16]);

/* `count` consecutive data units of `size` bytes each, which is as above. The
 * IV of each is that of the last plus 1, little-endian. With a `count` of 0
 * there is nothing to do, and nothing is checked. */
int onsoc_aes_xts_encrypt_sectors(const struct onsoc_aes_key *key,
                                  const uint8_t master[32], uint8_t *out,
                                  const uint8_t *in, size_t size, size_t count,
                                  const uint8_t iv[16]);
int onsoc_aes_xts_decrypt_sectors(const struct onsoc_aes_key *key,
                                  const uint8_t master[32], uint8_t *out,
                                  const uint8_t *in, size_t size, size_t count,
                                  const uint8_t iv[16]);

/* A whole message of at most 2^36 - 32 bytes, under a key from
 * onsoc_aes_setkey. `tag` is 16 bytes. Neither it, `nonce` nor `aad` overlaps
 * `out`. A nonce must never be used twice with one key.
 *
 * Decryption checks the tag first. If that is wrong, it writes nothing and
 * returns -EBADMSG. It reads `in` twice, which must not change meanwhile. */
int onsoc_aes_gcm_encrypt(const struct onsoc_aes_key *key,
                          const uint8_t master[32], uint8_t *out,
                          const uint8_t *in, size_t size,
                          const uint8_t nonce[12], const uint8_t *aad,
                          size_t aad_size, uint8_t *tag);
int onsoc_aes_gcm_decrypt(const struct onsoc_aes_key *key,
                          const uint8_t master[32], uint8_t *out,
                          const uint8_t *in, size_t size,
                          const uint8_t nonce[12], const uint8_t *aad,
                          size_t aad_size, const uint8_t *tag);

/* The name of the back end in use, or NULL if there is none. */
const char *onsoc_aes_backend(void);

#ifdef __cplusplus
}
#endif

#endif /* ONSOC_AES_H */
