#include "call.h"

#include <sodium.h>

long run(uint8_t *out, const uint8_t *in, const uint8_t *secret, void *state,
         size_t size) {
  return crypto_sign_ed25519_detached(out, NULL, in, size, secret);
}
