#include "call.h"

#include <bearssl.h>
#include <string.h>

// GCM calls through pointers in its context, so the link must see that whole.
__attribute__((section(STATE_SECTION))) static br_aes_ct_ctr_keys keys;
__attribute__((section(STATE_SECTION))) static br_gcm_context gcm;

// Encrypts a copy of the message. Then decrypts another, and checks a wrong
// tag.
long run(uint8_t *out, const uint8_t *in, const uint8_t *secret, void *state,
         size_t size) {
  br_aes_ct_ctr_init(&keys, secret, 16);
  between_calls();
  br_gcm_init(&gcm, &keys.vtable, br_ghash_ctmul32);
  for (int encrypts = 1;; encrypts = 0) {
    between_calls();
    uint8_t *text = memcpy(out + encrypts * size, in, size);
    br_gcm_reset(&gcm, in + NONCE, encrypts ? 12 : 20);
    between_calls();
    br_gcm_aad_inject(&gcm, in + EXTRA_DATA, EXTRA_SIZE);
    between_calls();
    br_gcm_flip(&gcm);
    between_calls();
    br_gcm_run(&gcm, encrypts, text, size);
    between_calls();
    if (!encrypts)
      return br_gcm_check_tag(&gcm, secret + TAG);
    br_gcm_get_tag(&gcm, out + TAG);
  }
}
