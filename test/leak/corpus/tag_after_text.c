// The tag goes after the text. With no text, it lands on the first word.

// entry: seal(output*, secret*, public*, 0)
// entry: seal(output*, secret*, public*, 1)
// entry: seal(output*, secret*, public*, 9)
// expect: confined

#include "../prelude.h"

void seal(ONSOC_OUTPUT u32 *out, ONSOC_SECRET const u32 *key, const u32 *text,
          size_t size) {
  out[0] = key[0] + text[0];
  out[1] = key[1] + text[1];
  for (size_t i = 2; i < size; i++)
    out[i] = text[i] * key[2];
  u32 tag = out[0] ^ key[3];
  for (size_t i = 0; i < size; i++)
    tag = tag * key[4] + out[i];
  out[size] = tag;
}
