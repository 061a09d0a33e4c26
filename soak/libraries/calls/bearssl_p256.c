#include "call.h"

#include <bearssl.h>
#include <string.h>

enum { POINT_SIZE = 65 };

long run(uint8_t *out, const uint8_t *in, const uint8_t *secret, void *state,
         size_t size) {
  memcpy(out, in, POINT_SIZE);
  return !br_ec_p256_m31.mul(out, POINT_SIZE, secret, 32, BR_EC_secp256r1);
}

#ifdef PREPARE
// The peer's point must be on the curve.
void prepare(uint8_t *in, uint8_t *secret, size_t size) {
  br_ec_p256_m31.mulgen(in, in + NONCE, 31, BR_EC_secp256r1);
}
#endif
