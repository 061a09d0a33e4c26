// Stores at public indexes, into an array too long for one switch.
// entry: scatter(output*, secret*, 5, 37, 150)
// entry: scatter(output*, secret*, 64, 1, 40)
// expect: confined
// machines: aarch64

#include "test/leak/prelude.h"

enum { Words = 100 };

void scatter(ONSOC_OUTPUT u8 *out, ONSOC_SECRET const u8 *key, size_t first,
             size_t step, size_t count) {
  u32 table[Words];
  for (size_t i = 0; i < Words; i++)
    table[i] = load_u32(key + 4 * (i % 8)) * (2 * i + 1);
  for (size_t i = 0; i < count; i++) {
    u32 *word = &table[(first + i * step) % Words];
    *word = *word * 5 + i;
  }
  u32 sum = 0;
  for (size_t i = 0; i < Words; i++)
    sum = sum * 33 ^ table[i];
  store_u32(out, sum);
}
