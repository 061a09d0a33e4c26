// libsodium: secretbox, ChaCha20-Poly1305, HMAC and Ed25519 signing. Where a
// function has a combined form, that calls the detached one with addresses
// only.

#include <onsoc.h>

#define IN const unsigned char *
#define KEY ONSOC_SECRET const unsigned char *
#define OUT ONSOC_OUTPUT unsigned char *
#define SIZE unsigned long long

int crypto_secretbox_detached(OUT c, OUT mac, IN m, SIZE mlen, IN n, KEY k);
int crypto_secretbox_open_detached(OUT m, IN c, KEY mac, SIZE clen, IN n,
                                   KEY k);

int crypto_aead_chacha20poly1305_ietf_encrypt_detached(OUT c, OUT mac,
                                                       SIZE *maclen_p, IN m,
                                                       SIZE mlen, IN ad,
                                                       SIZE adlen, IN nsec,
                                                       IN npub, KEY k);
int crypto_aead_chacha20poly1305_ietf_decrypt_detached(OUT m,
                                                       unsigned char *nsec,
                                                       IN c, SIZE clen, KEY mac,
                                                       IN ad, SIZE adlen,
                                                       IN npub, KEY k);

// Whether a tag is right is published.
ONSOC_OUTPUT int crypto_verify_16(KEY x, KEY y);

int crypto_auth_hmacsha256(OUT out, IN in, SIZE inlen, KEY k);
int crypto_auth_hmacsha512(OUT out, IN in, SIZE inlen, KEY k);

int crypto_sign_ed25519_detached(OUT sig, SIZE *siglen_p, IN m, SIZE mlen,
                                 KEY sk);

#undef IN
#undef KEY
#undef OUT
#undef SIZE
