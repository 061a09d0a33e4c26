// The example, with whole blocks and a partial one.

// entry: aes128_ctr(output*, public*, 37, secret*, public*)
// needs: aes
// expect: confined

#include "examples/aes128_ctr.c"
