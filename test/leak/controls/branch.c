// On Arm this is a predicated store rather than a jump.

// entry: subject(secret*)
// expect: refused
// leaks: branch

#include "../prelude.h"

void subject(ONSOC_SECRET const u32 *key) {
  if (key[0] == 0)
    sink = 1;
}
