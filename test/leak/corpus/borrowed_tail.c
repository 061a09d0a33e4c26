// The last, short block borrows a local buffer, so that one pointer leads to
// the output on some rounds and to the local on the last.

// entry: stream(output*, public*, 41, secret*)
// expect: confined

#include "../prelude.h"

void stream(ONSOC_OUTPUT u8 *out, const u8 *in, size_t size,
            ONSOC_SECRET const u32 *key) {
  u8 spare[16] = {0}, *target = NULL;
  for (u32 block = 0;; block++, size -= 16, in += 16, out += 16) {
    if (size < 16) {
      for (size_t i = 0; i < size; i++)
        spare[i] = in[i];
      target = out;
      in = out = spare;
    }
    for (int i = 0; i < 16; i++)
      out[i] = in[i] ^ (u8)((key[i % 4] + block) >> i);
    if (size < 16) {
      for (size_t i = 0; i < size; i++)
        target[i] = out[i];
      return;
    }
  }
}
