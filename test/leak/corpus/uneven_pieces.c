// Pieces whose length is one remainder by another, each with a byte behind it.
// entry: pieces(output*, secret*, 19, 7)
// expect: confined

#include "test/leak/prelude.h"

void pieces(ONSOC_OUTPUT u8 *out, ONSOC_SECRET const u8 *key, size_t from,
            size_t wanted) {
  u8 block[14];
  for (size_t i = 0; i < sizeof block; i++)
    block[i] = key[i] * 3;
  const size_t start = from % sizeof block,
               size = wanted % (sizeof block - start + 1);
  for (int i = 0; i < 4; i++) {
    out = (u8 *)__builtin_memcpy(out, block + start, size) + size;
    out = store_u8(out, block[i]);
  }
  store_u32(out, block[5]);
}
