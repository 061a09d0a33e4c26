// The key passes through the output on its way to the result.

// entry: subject(output*, secret*)
// expect: refused
// leaks: scratch

#include "../prelude.h"

void subject(ONSOC_OUTPUT volatile u32 *out, ONSOC_SECRET const u32 *key) {
  *out = key[0];
  *out = key[0] * key[1];
}
