#include "call.h"

#include <monocypher.h>

long run(uint8_t *out, const uint8_t *in, const uint8_t *secret, void *state,
         size_t size) {
  crypto_blake2b_keyed(out, 64, secret, 32, in, size);
  return 0;
}
