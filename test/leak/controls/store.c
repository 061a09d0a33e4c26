// One bit reaches memory, and is wiped at once.

// entry: subject(secret*)
// expect: refused
// leaks: store

#include "../prelude.h"

void subject(ONSOC_SECRET const u8 *key) {
  sink = key[0] & 1;
  sink = 0;
}
