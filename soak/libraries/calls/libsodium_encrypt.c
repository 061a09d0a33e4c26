#include "call.h"

#include <sodium.h>

long run(uint8_t *out, const uint8_t *in, const uint8_t *secret, void *state,
         size_t size) {
  return crypto_aead_chacha20poly1305_ietf_encrypt_detached(
      out, out + TAG, NULL, in, size, in + EXTRA_DATA, EXTRA_SIZE, NULL,
      in + NONCE, secret);
}
