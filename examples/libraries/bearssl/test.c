// BearSSL's test of GCM makes contexts of its own, so it does not reach
// aes_gcm.c. This gives its vectors to aes_gcm.c, and runs the test of P-256.

#define main bearssl_main
#include <test_crypto.c>
#undef main

#include "aes_gcm.h"

int main(void) {
  for (const char *const *row = KAT_GCM; *row; row += 6) {
    unsigned char key[32], plain[100], aad[100], iv[100], cipher[100], tag[16];
    const size_t key_size = hextobin(key, row[0]),
                 size = hextobin(plain, row[1]),
                 aad_size = hextobin(aad, row[2]),
                 iv_size = hextobin(iv, row[3]);
    hextobin(cipher, row[4]);
    hextobin(tag, row[5]);

    unsigned char text[100], our_tag[16];
    memcpy(text, plain, size);
    aes_gcm_seal(text, size, our_tag, key, key_size, iv, iv_size, aad,
                 aad_size);
    check_equals("ciphertext", text, cipher, size);
    check_equals("tag", our_tag, tag, sizeof tag);
    const int accepts = aes_gcm_open(text, size, tag, key, key_size, iv,
                                     iv_size, aad, aad_size);
    check_equals("plaintext", text, plain, size);
    tag[15] ^= 1;
    if (!accepts || aes_gcm_open(cipher, size, tag, key, key_size, iv, iv_size,
                                 aad, aad_size))
      return EXIT_FAILURE;
  }
  puts("PASS: aes_gcm");
  return bearssl_main(2, (char *[]){"testcrypto", "EC_p256_m31"});
}
