// The example, with whole blocks and a partial one.

// entry: hmac_sha256(output*, public*, 70, secret*, 21)
// entry: hmac_sha256(output*, public*, 0, secret*, 67)
// expect: confined

#include "examples/hmac_sha256.c"
