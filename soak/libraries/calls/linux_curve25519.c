#include "call.h"

#include <crypto/curve25519.h>

long run(uint8_t *out, const uint8_t *in, const uint8_t *secret, void *state,
         size_t size) {
  curve25519_generic(out, secret, in);
  return 0;
}
