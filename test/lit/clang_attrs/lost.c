// These are known to be lost only once the whole file has been read.
// RUN: onsoc-cc -fsyntax-only -Wno-ignored-attributes -Xclang -verify %s

#include <onsoc.h>

unsigned late(unsigned key) { return key; }
// expected-error@+1 {{ONSOC_SECRET must come before the definition of 'late'}}
unsigned late(ONSOC_SECRET unsigned key);
// expected-error@+1 {{ONSOC_OUTPUT must come before the definition of 'late'}}
ONSOC_OUTPUT unsigned late(unsigned key);

unsigned key = 1;
// expected-error@+1 {{ONSOC_SECRET must come before the definition of 'key'}}
extern ONSOC_SECRET unsigned key;

// expected-error@+1 {{has no effect in the type of a function pointer}}
void (*callback)(ONSOC_SECRET unsigned key);

// Repeating what the definition says is harmless.
ONSOC_SECRET unsigned repeated(ONSOC_SECRET unsigned key) { return key; }
ONSOC_SECRET unsigned repeated(ONSOC_SECRET unsigned key);

void skipped(unsigned *log, int which) {
  switch (which) {
    ONSOC_SECRET unsigned at_the_head; // expected-error {{a declaration that is always jumped over}}
  case 0:
    *log = 0;
    ONSOC_SECRET unsigned reached;
    break;
    ONSOC_SECRET unsigned after_a_jump; // expected-error {{always jumped over}}
  case 1:;
  }
}
