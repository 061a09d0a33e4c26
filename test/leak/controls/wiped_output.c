// The key is stored to the output, and then overwritten with public data.

// entry: subject(output*, secret*)
// leaks: scratch

#include "../prelude.h"

void subject(ONSOC_OUTPUT volatile u32 *out, ONSOC_SECRET const u32 *key) {
  *out = key[0];
  *out = 0;
}
