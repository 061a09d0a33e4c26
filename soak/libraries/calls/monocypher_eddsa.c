#include "call.h"

#include <monocypher.h>

long run(uint8_t *out, const uint8_t *in, const uint8_t *secret, void *state,
         size_t size) {
  crypto_eddsa_sign(out, secret, in, size);
  return 0;
}
