#include "call.h"

#include <sodium.h>

long run(uint8_t *out, const uint8_t *in, const uint8_t *secret, void *state,
         size_t size) {
  return crypto_secretbox_open_detached(out, in, secret + TAG, size, in + NONCE,
                                        secret);
}

#ifdef PREPARE
// Encrypting twice gives `in` back, with its tag.
void prepare(uint8_t *in, uint8_t *secret, size_t size) {
  for (int i = 0; i < 2; i++)
    crypto_secretbox_detached(in, secret + TAG, in, size, in + NONCE, secret);
}
#endif
