// A lookup that reads every row. Stock clang turns its masks back into
// branches.

// entry: lookup(output*, public*, 6, secret)
// expect: confined

#include "../prelude.h"

static u32 mask_if_equal(u32 a, u32 b) {
  const u32 difference = a ^ b;
  return ((difference | -difference) >> 31) - 1;
}

void lookup(ONSOC_OUTPUT u32 out[8], const u32 table[][8], size_t rows,
            ONSOC_SECRET word index) {
  u32 found[8] = {0};
  for (size_t row = 0; row < rows; row++)
    for (int i = 0; i < 8; i++)
      found[i] |= table[row][i] & mask_if_equal(row, index % 8);
  __builtin_memcpy(out, found, sizeof found);
}
