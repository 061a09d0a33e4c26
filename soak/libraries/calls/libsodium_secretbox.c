#include "call.h"

#include <sodium.h>

long run(uint8_t *out, const uint8_t *in, const uint8_t *secret, void *state,
         size_t size) {
  return crypto_secretbox_detached(out, out + TAG, in, size, in + NONCE,
                                   secret);
}
