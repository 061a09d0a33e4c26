// BearSSL leaves the contexts to its caller. Here they are locals of a confined
// function, so the expanded key is never in ordinary memory, and the link sees
// every target of the pointers in them.

#include "aes_gcm.h"

#include <bearssl.h>

static void start(br_gcm_context *gcm, br_aes_ct_ctr_keys *keys,
                  const void *key, size_t key_size, const void *iv,
                  size_t iv_size, const void *aad, size_t aad_size) {
  br_aes_ct_ctr_init(keys, key, key_size);
  br_gcm_init(gcm, &keys->vtable, br_ghash_ctmul32);
  br_gcm_reset(gcm, iv, iv_size);
  br_gcm_aad_inject(gcm, aad, aad_size);
  br_gcm_flip(gcm);
}

void aes_gcm_seal(void *text, size_t size, void *tag, const void *key,
                  size_t key_size, const void *iv, size_t iv_size,
                  const void *aad, size_t aad_size) {
  br_aes_ct_ctr_keys keys;
  br_gcm_context gcm;
  start(&gcm, &keys, key, key_size, iv, iv_size, aad, aad_size);
  br_gcm_run(&gcm, 1, text, size);
  br_gcm_get_tag(&gcm, tag);
}

int aes_gcm_open(void *text, size_t size, const void *tag, const void *key,
                 size_t key_size, const void *iv, size_t iv_size,
                 const void *aad, size_t aad_size) {
  br_aes_ct_ctr_keys keys;
  br_gcm_context gcm;
  start(&gcm, &keys, key, key_size, iv, iv_size, aad, aad_size);
  br_gcm_run(&gcm, 0, text, size);
  return (int)br_gcm_check_tag(&gcm, tag);
}
