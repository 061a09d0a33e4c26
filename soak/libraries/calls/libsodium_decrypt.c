#include "call.h"

#include <sodium.h>

long run(uint8_t *out, const uint8_t *in, const uint8_t *secret, void *state,
         size_t size) {
  return crypto_aead_chacha20poly1305_ietf_decrypt_detached(
      out, NULL, in, size, secret + TAG, in + EXTRA_DATA, EXTRA_SIZE,
      in + NONCE, secret);
}

#ifdef PREPARE
// Encrypting twice gives `in` back, with its tag.
void prepare(uint8_t *in, uint8_t *secret, size_t size) {
  for (int i = 0; i < 2; i++)
    crypto_aead_chacha20poly1305_ietf_encrypt_detached(
        in, secret + TAG, NULL, in, size, in + EXTRA_DATA, EXTRA_SIZE, NULL,
        in + NONCE, secret);
}
#endif
