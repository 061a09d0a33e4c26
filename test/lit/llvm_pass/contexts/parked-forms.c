// A value is kept out of the output however it is put there and overwritten.
// TARGETS: all
// RUN: %stock-cc %target %link -O1 %s -o %t.stock && %run %t.stock > %t.expected
// RUN: for level in 0 2; do \
// RUN:   onsoc-cc %target %link -O$level %s -o %t && %run %t | diff %t.expected - || exit; \
// RUN: done

#include <onsoc.h>
#include <stdio.h>
#include <string.h>

typedef unsigned char byte;
#define FUNCTION(name) \
  void name(ONSOC_OUTPUT byte *out, ONSOC_SECRET const byte *key, const byte *in, size_t size)

static void scramble(byte *block, const byte *key, size_t rounds) {
  while (rounds--)
    for (int i = 0; i < 8; i++)
      block[i] += block[(i + 1) % 8] * 5 + key[i];
  for (int i = 0; i < 8; i++)
    block[i] ^= key[8 + i];
}

FUNCTION(one_byte_of_a_word) {
  memcpy(out, key, 16);
  out[15] ^= in[0] << 7;
}

FUNCTION(rounds_in_place) {
  memcpy(out, in, 8);
  scramble(out, key, size);
}

FUNCTION(the_last_round_is_the_result) {
  out[0] = key[0];
  out[1] = key[1];
  do {
    out[0] += out[1] * 5 + key[size % 16];
    out[1] ^= out[0] >> 1;
    out[0] ^= in[size];
  } while (size--);
}

FUNCTION(block_by_block) {
  for (; size >= 8; size -= 8, in += 8, out += 8) {
    for (int i = 0; i < 8; i++)
      out[i] = in[i] ^ key[i];
    scramble(out, key, 2);
  }
}

FUNCTION(byte_by_byte) {
  for (size_t i = 0; i < size; i++) {
    out[i] = key[i % 16];
    out[i] ^= in[i];
  }
}

FUNCTION(after_the_text) {
  byte *tag = out + size;
  memcpy(tag, key, 8);
  for (int i = 0; i < 8; i++)
    tag[i] ^= in[i];
}

FUNCTION(replaced_by_public_bytes) {
  memcpy(out, key, 8);
  const byte sum = out[0] + out[7] + in[0];
  memcpy(out, in, 8);
  out[8] = sum;
}

int main(void) {
  void (*const functions[])(byte *, const byte *, const byte *, size_t) = {
      one_byte_of_a_word, rounds_in_place, block_by_block,
      byte_by_byte,       after_the_text,  replaced_by_public_bytes,
      the_last_round_is_the_result};
  byte key[16], in[32];
  for (int i = 0; i < 32; i++)
    in[i] = i * 11 + 1, key[i / 2] = i * 37 + 7;
  for (size_t f = 0; f < sizeof functions / sizeof *functions; f++)
    for (size_t size = 0; size <= 24; size += 12) {
      byte out[32] = {0};
      functions[f](out, key, in, size);
      for (int i = 0; i < 32; i++)
        printf("%02x", out[i]);
      puts("");
    }
}
