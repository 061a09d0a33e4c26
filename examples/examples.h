// The examples' interface, and their only annotations. The compiler infers
// everything else, so the definitions are ordinary C.
//
// In the two ciphers, `out` may be `in`.

#ifndef ONSOC_EXAMPLES_H
#define ONSOC_EXAMPLES_H

#include <onsoc.h>
#include <stddef.h>
#include <stdint.h>

// ChaCha20, as in RFC 8439. `counter` is the number of the first block.
void chacha20_xor(ONSOC_OUTPUT uint8_t *out, const uint8_t *in, size_t size,
                  ONSOC_SECRET const uint8_t key[32], const uint8_t nonce[12],
                  uint32_t counter);

// Poly1305, as in RFC 8439. A key authenticates one message only.
void poly1305(ONSOC_OUTPUT uint8_t tag[16], const uint8_t *message, size_t size,
              ONSOC_SECRET const uint8_t key[32]);

// HMAC (RFC 2104) over SHA-256 (FIPS 180-4), with a key of any size.
void hmac_sha256(ONSOC_OUTPUT uint8_t tag[32], const uint8_t *message,
                 size_t size, ONSOC_SECRET const uint8_t *key, size_t key_size);

// AES-128 in counter mode, as in NIST SP 800-38A. It needs the CPU's AES
// instructions: -maes on x86-64, -march=armv8-a+crypto on AArch64.
void aes128_ctr(ONSOC_OUTPUT uint8_t *out, const uint8_t *in, size_t size,
                ONSOC_SECRET const uint8_t key[16], const uint8_t counter[16]);

#endif
