// Runs the examples for the tests and the demo. Each line of input is a request
// in hexadecimal, and gets a line of output:
//
//   chacha20 KEY COUNTER+NONCE MESSAGE      poly1305 KEY - MESSAGE
//   aes128_ctr KEY COUNTER MESSAGE          hmac_sha256 KEY - MESSAGE
//
// A dash is an empty field. This file is not confined: it holds keys in memory.

#include "bytes.h"
#include "examples.h"

#include <ctype.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

static const char separators[] = " \r\n";

struct field {
  uint8_t *bytes;
  size_t size;
};

// Decodes the line's next field in place.
static bool read_field(struct field *field) {
  char *text = strtok(NULL, separators);
  if (!text)
    return false;
  *field = (struct field){(uint8_t *)text, 0};
  if (strcmp(text, "-") == 0)
    return true;
  for (; isxdigit((uint8_t)text[0]) && isxdigit((uint8_t)text[1]); text += 2) {
    const char digits[] = {text[0], text[1], '\0'};
    field->bytes[field->size++] = strtoul(digits, NULL, 16);
  }
  return *text == '\0';
}

static bool answer(char *line) {
  const char *name = strtok(line, separators);
  struct field key, iv, text;
  if (!name || !read_field(&key) || !read_field(&iv) || !read_field(&text))
    return false;

  uint8_t tag[32];
  struct field result = text;
  if (strcmp(name, "chacha20") == 0 && key.size == 32 && iv.size == 16) {
    chacha20_xor(text.bytes, text.bytes, text.size, key.bytes, iv.bytes + 4,
                 load_le32(iv.bytes));
  } else if (strcmp(name, "poly1305") == 0 && key.size == 32) {
    poly1305(tag, text.bytes, text.size, key.bytes);
    result = (struct field){tag, 16};
  } else if (strcmp(name, "hmac_sha256") == 0) {
    hmac_sha256(tag, text.bytes, text.size, key.bytes, key.size);
    result = (struct field){tag, 32};
#if defined(__AES__) || defined(__ARM_FEATURE_AES)
  } else if (strcmp(name, "aes128_ctr") == 0 && key.size == 16 &&
             iv.size == 16) {
    aes128_ctr(text.bytes, text.bytes, text.size, key.bytes, iv.bytes);
#endif
  } else {
    return false;
  }
  for (size_t i = 0; i < result.size; i++)
    printf("%02x", result.bytes[i]);
  putchar('\n');
  return true;
}

int main(void) {
  char *line = NULL;
  size_t capacity = 0;
  for (size_t number = 1; getline(&line, &capacity, stdin) > 0; number++) {
    if (!answer(line)) {
      fprintf(stderr, "line %zu: expected EXAMPLE KEY IV MESSAGE\n", number);
      return 2;
    }
  }
  free(line);
  return 0;
}
