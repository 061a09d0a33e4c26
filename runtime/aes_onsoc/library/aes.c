/*===- aes.c - The functions of <onsoc/aes.h> -----------------------------===*/

#include "runtime/aes_onsoc/library/backends.h"

#include <onsoc/aes.h>

#include <errno.h>

/* The calls are direct, so that the verifier can follow them. */
#define CALL(NAME, BUDGET, NEEDS, ROUTINE, ...)                                \
  case BACKEND_##NAME:                                                         \
    return onsoc_aes_##NAME##_##ROUTINE(__VA_ARGS__);
#define DISPATCH(...)                                                          \
  switch (onsoc_aes_chosen()) {                                                \
    FOR_EACH_BACKEND(CALL, __VA_ARGS__)                                        \
  default:                                                                     \
    return -ENODEV;                                                            \
  }

#define SETKEY_PARAMETERS                                                      \
  ONSOC_AES_NEW_KEY, ONSOC_SECRET const uint8_t *raw, size_t size

/* IEEE 1619 and SP 800-38E allow a data unit at most 2^20 blocks. */
enum { MAX_XTS_UNIT_SIZE = ONSOC_AES_BLOCK_SIZE << 20 };

int onsoc_aes_setkey(SETKEY_PARAMETERS) {
  if (size != 16 && size != 24 && size != 32)
    return -EINVAL;
  DISPATCH(wrap, key, master, raw, size)
}

int onsoc_aes_xts_setkey(SETKEY_PARAMETERS) {
  if (size != 32 && size != 48 && size != 64)
    return -EINVAL;
  /* XTS's security proof needs a tweak key that is independent of the data key.
   * The comparison reveals only whether the key is refused. */
  uint8_t difference = 0;
  for (size_t i = 0; i != size / 2; ++i)
    difference |= raw[i] ^ raw[size / 2 + i];
  if (onsoc_declassify(difference == 0))
    return -EINVAL;
  DISPATCH(wrap, key, master, raw, size / 2 | ONSOC_AES_FORMAT_XTS)
}

int onsoc_aes_ecb_encrypt(ONSOC_AES_PARAMETERS) {
  DISPATCH(ecb_encrypt, key, master, out, in, size)
}

int onsoc_aes_ecb_decrypt(ONSOC_AES_PARAMETERS) {
  DISPATCH(ecb_decrypt, key, master, out, in, size)
}

int onsoc_aes_cbc_encrypt(ONSOC_AES_PARAMETERS, ONSOC_OUTPUT uint8_t *iv) {
  DISPATCH(cbc_encrypt, key, master, out, in, size, iv)
}

int onsoc_aes_cbc_decrypt(ONSOC_AES_PARAMETERS, ONSOC_OUTPUT uint8_t *iv) {
  DISPATCH(cbc_decrypt, key, master, out, in, size, iv)
}

int onsoc_aes_ctr(ONSOC_AES_PARAMETERS, uint8_t *iv) {
  DISPATCH(ctr, key, master, out, in, size, iv)
}

int onsoc_aes_xts_encrypt(ONSOC_AES_PARAMETERS, uint8_t *iv) {
  if (size > MAX_XTS_UNIT_SIZE)
    return -EINVAL;
  DISPATCH(xts_encrypt, key, master, out, in, size, iv, 0)
}

int onsoc_aes_xts_decrypt(ONSOC_AES_PARAMETERS, uint8_t *iv) {
  DISPATCH(xts_decrypt, key, master, out, in, size, iv, 0)
}

int onsoc_aes_xts_encrypt_sectors(ONSOC_AES_SECTORS) {
  if (count == 0)
    return 0;
  size_t total;
  if (size > MAX_XTS_UNIT_SIZE || __builtin_mul_overflow(size, count, &total))
    return -EINVAL;
  DISPATCH(xts_encrypt_sectors, key, master, out, in, size, count, iv)
}

int onsoc_aes_xts_decrypt_sectors(ONSOC_AES_SECTORS) {
  if (count == 0)
    return 0;
  size_t total;
  if (__builtin_mul_overflow(size, count, &total))
    return -EINVAL;
  DISPATCH(xts_decrypt_sectors, key, master, out, in, size, count, iv)
}

int onsoc_aes_gcm_encrypt(ONSOC_AES_AEAD, ONSOC_OUTPUT uint8_t *tag) {
  DISPATCH(gcm_encrypt, key, master, out, in, size, nonce, aad, aad_size, tag)
}

int onsoc_aes_gcm_decrypt(ONSOC_AES_AEAD, const uint8_t *tag) {
  DISPATCH(gcm_decrypt, key, master, out, in, size, nonce, aad, aad_size, tag)
}
