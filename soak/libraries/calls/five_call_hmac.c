#include "call.h"

void hmac_sha256(uint8_t tag[32], const uint8_t *message, size_t size,
                 const uint8_t key[32]);

long run(uint8_t *out, const uint8_t *in, const uint8_t *secret, void *state,
         size_t size) {
  hmac_sha256(out, in, size, secret);
  return 0;
}
