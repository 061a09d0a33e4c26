#include "call.h"

#include <kem.h>
#include <string.h>

long run(uint8_t *out, const uint8_t *in, const uint8_t *secret, void *state,
         size_t size) {
  return PQCLEAN_MLKEM768_CLEAN_crypto_kem_dec(out, in, secret);
}

#ifdef PREPARE
// Makes a key and a ciphertext for it, and XORs `secret` into the key's secret
// parts. So a secret of zeros accepts the ciphertext, and the others reject it.
void prepare(uint8_t *in, uint8_t *secret, size_t size) {
  uint8_t public_key[KYBER_PUBLICKEYBYTES], key[KYBER_SECRETKEYBYTES],
      shared[KYBER_SSBYTES];
  PQCLEAN_MLKEM768_CLEAN_crypto_kem_keypair_derand(public_key, key,
                                                   in + EXTRA_DATA);
  PQCLEAN_MLKEM768_CLEAN_crypto_kem_enc_derand(in, shared, public_key,
                                               in + NONCE);
  for (size_t i = 0; i < sizeof key; i++)
    if (i < KYBER_INDCPA_SECRETKEYBYTES || i >= sizeof key - KYBER_SYMBYTES)
      key[i] ^= secret[i];
  memcpy(secret, key, sizeof key);
}
#endif
