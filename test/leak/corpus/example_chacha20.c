// The example, with whole blocks and a partial one.

// entry: chacha20_xor(output*, public*, 75, secret*, public*, 1)
// expect: confined

#include "examples/chacha20.c"
