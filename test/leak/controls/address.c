// The value that is read is not used; only its address tells.

// entry: subject(secret*, public*)
// expect: refused
// leaks: address

#include "../prelude.h"

void subject(ONSOC_SECRET const u8 *key, const volatile u8 *table) {
  (void)table[key[0] & 1];
}
