// Monocypher 4: the AEAD, Poly1305, keyed BLAKE2b, X25519 and EdDSA signing.

#include <monocypher.h>
#include <onsoc.h>

void crypto_aead_lock(ONSOC_OUTPUT uint8_t *cipher_text,
                      ONSOC_OUTPUT uint8_t mac[16],
                      ONSOC_SECRET const uint8_t key[32],
                      const uint8_t nonce[24], const uint8_t *ad,
                      size_t ad_size, const uint8_t *plain_text,
                      size_t text_size);
int crypto_aead_unlock(ONSOC_OUTPUT uint8_t *plain_text,
                       ONSOC_SECRET const uint8_t mac[16],
                       ONSOC_SECRET const uint8_t key[32],
                       const uint8_t nonce[24], const uint8_t *ad,
                       size_t ad_size, const uint8_t *cipher_text,
                       size_t text_size);

// Whether a tag is right is published.
ONSOC_OUTPUT int crypto_verify16(ONSOC_SECRET const uint8_t a[16],
                                 ONSOC_SECRET const uint8_t b[16]);

// Between calls, the context is in its owner's memory. Its index is public.
ONSOC_STATE_FIELD(crypto_poly1305_ctx, c);
ONSOC_STATE_FIELD(crypto_poly1305_ctx, r);
ONSOC_STATE_FIELD(crypto_poly1305_ctx, pad);
ONSOC_STATE_FIELD(crypto_poly1305_ctx, h);
void crypto_poly1305_init(crypto_poly1305_ctx *ctx,
                          ONSOC_SECRET const uint8_t key[32]);
void crypto_poly1305_update(crypto_poly1305_ctx *ctx,
                            ONSOC_SECRET const uint8_t *message,
                            size_t message_size);
void crypto_poly1305_final(crypto_poly1305_ctx *ctx,
                           ONSOC_OUTPUT uint8_t mac[16]);
void crypto_poly1305(ONSOC_OUTPUT uint8_t mac[16], const uint8_t *message,
                     size_t message_size, ONSOC_SECRET const uint8_t key[32]);

void crypto_blake2b_keyed(ONSOC_OUTPUT uint8_t *hash, size_t hash_size,
                          ONSOC_SECRET const uint8_t *key, size_t key_size,
                          const uint8_t *message, size_t message_size);

void crypto_x25519(ONSOC_OUTPUT uint8_t raw_shared_secret[32],
                   ONSOC_SECRET const uint8_t your_secret_key[32],
                   const uint8_t their_public_key[32]);

void crypto_eddsa_sign(ONSOC_OUTPUT uint8_t signature[64],
                       ONSOC_SECRET const uint8_t secret_key[64],
                       const uint8_t *message, size_t message_size);
