// A secret that is never read must not be seen to leak.

// entry: subject(secret*, public*, 3) -> public
// expect: confined
// leaks: none

#include "../prelude.h"

word subject(ONSOC_SECRET const u8 *key, u8 *counts, size_t size) {
  (void)key;
  while (size--)
    counts[counts[size]]++;
  return outside(counts[0]);
}
