/* RFC 8439, 2.4.2. It starts at block 1, so block 0 is spent on padding. */
#include <stdint.h>
#include <stdio.h>
#include <string.h>

int rustcrypto_chacha20_xor(uint8_t *out, const uint8_t *input, size_t size,
                            const uint8_t key[32], const uint8_t nonce[12]);

static const char message[] =
    "Ladies and Gentlemen of the class of '99: If I could offer you only one "
    "tip for the future, sunscreen would be it.";
static const char expected[] =
    "6e2e359a2568f98041ba0728dd0d6981e97e7aec1d4360c20a27afccfd9fae0b"
    "f91b65c5524733ab8f593dabcd62b3571639d624e65152ab8f530c359f0861d8"
    "07ca0dbf500d6a6156a38e088a22b65e52bc514d16ccf806818ce91ab7793736"
    "5af90bbf74a35be6b40b8eedf2785e42874d";

enum { BLOCK = 64, SIZE = sizeof message - 1 };

int main(void) {
  uint8_t key[32], nonce[12] = {[7] = 0x4a}, text[BLOCK + SIZE] = {0};
  for (size_t i = 0; i < sizeof key; i++)
    key[i] = (uint8_t)i;
  memcpy(text + BLOCK, message, SIZE);
  if (rustcrypto_chacha20_xor(text, text, sizeof text, key, nonce))
    return 1;

  char found[2 * SIZE + 1];
  for (size_t i = 0; i < SIZE; i++)
    snprintf(found + 2 * i, 3, "%02x", text[BLOCK + i]);
  const int differs = strcmp(found, expected) != 0;
  puts(differs ? "RFC 8439: wrong result" : "RFC 8439: ok");
  return differs;
}
