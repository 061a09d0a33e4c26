#include "call.h"

#include <aes_gcm.h>
#include <string.h>

// Encrypts a copy of the message. Then decrypts another, with a wrong tag and a
// longer IV, which makes the counter secret.
long run(uint8_t *out, const uint8_t *in, const uint8_t *secret, void *state,
         size_t size) {
  memcpy(out, in, size);
  aes_gcm_seal(out, size, out + TAG, secret, 16, in + NONCE, 12,
               in + EXTRA_DATA, EXTRA_SIZE);
  between_calls();
  memcpy(out + size, in, size);
  return aes_gcm_open(out + size, size, secret + TAG, secret, 16, in + NONCE,
                      20, in + EXTRA_DATA, EXTRA_SIZE);
}
