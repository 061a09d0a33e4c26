#include "call.h"

#include <bearssl.h>
#include <string.h>

// Encrypts a copy of the message. Then decrypts another, and checks a wrong
// tag.
long run(uint8_t *out, const uint8_t *in, const uint8_t *secret, void *state,
         size_t size) {
  struct {
    br_aes_ct_ctr_keys keys;
    br_gcm_context gcm;
  } *const own = state;
  br_aes_ct_ctr_init(&own->keys, secret, 16);
  between_calls();
  br_gcm_init(&own->gcm, &own->keys.vtable, br_ghash_ctmul32);
  for (int encrypts = 1;; encrypts = 0) {
    between_calls();
    uint8_t *text = memcpy(out + encrypts * size, in, size);
    br_gcm_reset(&own->gcm, in + NONCE, encrypts ? 12 : 20);
    between_calls();
    br_gcm_aad_inject(&own->gcm, in + EXTRA_DATA, EXTRA_SIZE);
    between_calls();
    br_gcm_flip(&own->gcm);
    between_calls();
    br_gcm_run(&own->gcm, encrypts, text, size);
    between_calls();
    if (!encrypts)
      return br_gcm_check_tag(&own->gcm, secret + TAG);
    br_gcm_get_tag(&own->gcm, out + TAG);
  }
}
