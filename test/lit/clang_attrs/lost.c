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
