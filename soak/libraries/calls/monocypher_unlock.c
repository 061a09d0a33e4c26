#include "call.h"

#include <monocypher.h>

long run(uint8_t *out, const uint8_t *in, const uint8_t *secret, void *state,
         size_t size) {
  return crypto_aead_unlock(out, secret + TAG, secret, in + NONCE,
                            in + EXTRA_DATA, EXTRA_SIZE, in, size);
}

#ifdef PREPARE
// Encrypting twice gives `in` back, with its tag.
void prepare(uint8_t *in, uint8_t *secret, size_t size) {
  for (int i = 0; i < 2; i++)
    crypto_aead_lock(in, secret + TAG, secret, in + NONCE, in + EXTRA_DATA,
                     EXTRA_SIZE, in, size);
}
#endif
