// The example, with whole blocks and a partial one.

// entry: poly1305(output*, public*, 37, secret*)
// expect: confined

#include "examples/poly1305.c"
