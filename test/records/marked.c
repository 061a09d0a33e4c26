// Every kind of declaration and record, since the examples need no marks.

#include <onsoc.h>

typedef unsigned long word;

struct context {
  word id;
  ONSOC_SECRET word key[2];
  ONSOC_SECRET const word *shared;
};

ONSOC_SECRET word master[2];
static ONSOC_SECRET word spare[2];

ONSOC_SECRET word elsewhere(ONSOC_SECRET word value);

void field(ONSOC_OUTPUT word *out, const struct context *context) {
  *out = context->key[0] * context->shared[1];
}

void local(ONSOC_OUTPUT word *out, const volatile word *device) {
  ONSOC_SECRET word first = *device;
  ONSOC_SECRET word second = *device;
  ONSOC_SECRET word derived = first * second;
  *out = derived;
}

void globals(ONSOC_OUTPUT word *out) { *out = master[1] * spare[0]; }

void check(word *log, ONSOC_SECRET word key) {
  *log = onsoc_declassify(key * key == 4);
}

static inline word whiten(ONSOC_SECRET const word *key) { return *key * 9; }

void inlines(ONSOC_OUTPUT word *out, const word *plain) {
  *out = whiten(plain);
}

ONSOC_ALLOW("branch") ONSOC_SECRET word calls(ONSOC_SECRET word key) {
  return elsewhere(key + 1) ^ 3;
}
