// AES-GCM in one call, from BearSSL's constant-time AES and GHASH. The text is
// encrypted or decrypted in place.

#ifndef ONSOC_EXAMPLE_AES_GCM_H
#define ONSOC_EXAMPLE_AES_GCM_H

#include <onsoc.h>
#include <stddef.h>

void aes_gcm_seal(ONSOC_OUTPUT void *text, size_t size, ONSOC_OUTPUT void *tag,
                  ONSOC_SECRET const void *key, size_t key_size, const void *iv,
                  size_t iv_size, const void *aad, size_t aad_size);

// Publishes whether the tag is right. If it is not, the caller must discard the
// text.
ONSOC_OUTPUT int aes_gcm_open(ONSOC_OUTPUT void *text, size_t size,
                              ONSOC_SECRET const void *tag,
                              ONSOC_SECRET const void *key, size_t key_size,
                              const void *iv, size_t iv_size, const void *aad,
                              size_t aad_size);

#endif
