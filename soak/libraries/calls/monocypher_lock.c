#include "call.h"

#include <monocypher.h>

long run(uint8_t *out, const uint8_t *in, const uint8_t *secret, void *state,
         size_t size) {
  crypto_aead_lock(out, out + TAG, secret, in + NONCE, in + EXTRA_DATA,
                   EXTRA_SIZE, in, size);
  return 0;
}
