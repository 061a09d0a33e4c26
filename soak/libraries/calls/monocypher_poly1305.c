#include "call.h"

#include <monocypher.h>

long run(uint8_t *out, const uint8_t *in, const uint8_t *secret, void *state,
         size_t size) {
  const size_t first = size / 3;
  crypto_poly1305_init(state, secret);
  between_calls();
  crypto_poly1305_update(state, in, first);
  between_calls();
  crypto_poly1305_update(state, in + first, size - first);
  between_calls();
  crypto_poly1305_final(state, out);
  return 0;
}
