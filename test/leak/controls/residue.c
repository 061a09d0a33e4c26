// The result is not declared to be secret or an output.

// entry: subject(secret) -> public
// expect: refused
// leaks: residue

#include "../prelude.h"

word subject(ONSOC_SECRET word key) { return key >> 3; }
