// A secret argument to code that nobody has analysed.

// entry: subject(secret)
// expect: refused
// leaks: call

#include "../prelude.h"

void subject(ONSOC_SECRET word key) { outside(key); }
