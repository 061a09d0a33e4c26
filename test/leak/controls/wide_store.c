// Only the last byte of a vector store is secret.

// entry: subject(secret*, public*)
// expect: refused
// leaks: store

#include "../prelude.h"

void subject(ONSOC_SECRET const u32x8 *key, volatile u32x8 *to) {
  *to = *key & (u32x8){0, 0, 0, 0, 0, 0, 0, 0xff000000};
}
