/*===- faulty.c - Flip one bit of each x86-64 back end but the last -------===*/

/* Linked with --wrap for these routines. */

#include "runtime/aes_onsoc/library/backends.h"

#define CORRUPT(ROUTINE)                                                       \
  int __real_##ROUTINE(ONSOC_AES_PARAMETERS, const uint8_t *, uint32_t);       \
  int __wrap_##ROUTINE(ONSOC_AES_PARAMETERS, const uint8_t *iv,                \
                       uint32_t first_block) {                                 \
    int status =                                                               \
        __real_##ROUTINE(key, master, out, in, size, iv, first_block);         \
    out[size / 2] ^= 1;                                                        \
    return status;                                                             \
  }

CORRUPT(onsoc_aes_vaes_avx512_xts_encrypt)
CORRUPT(onsoc_aes_vaes_avx2_xts_encrypt)
CORRUPT(onsoc_aes_aesni_avx_xts_encrypt)
CORRUPT(onsoc_aes_aesni_xts_decrypt)
