// A context whose key is secret and whose other fields steer the code.

// entry: chaskey(secret*[4:20], public*, 3) -> output64
// expect: confined

#include "../prelude.h"

struct context {
  u32 rounds;
  ONSOC_SECRET u32 key[4];
};

ONSOC_OUTPUT u64 chaskey(const struct context *context, const u32 *message,
                         size_t blocks) {
  u32 v[4];
  __builtin_memcpy(v, context->key, sizeof v);
  for (; blocks; blocks--) {
    for (int i = 0; i < 4; i++)
      v[i] ^= *message++;
    for (u32 round = 0; round <= context->rounds % 16; round++) {
      v[0] += v[1], v[1] = rotl_u32(v[1], 5) ^ v[0], v[0] = rotl_u32(v[0], 16);
      v[2] += v[3], v[3] = rotl_u32(v[3], 8) ^ v[2];
      v[0] += v[3], v[3] = rotl_u32(v[3], 13) ^ v[0];
      v[2] += v[1], v[1] = rotl_u32(v[1], 7) ^ v[2], v[2] = rotl_u32(v[2], 16);
    }
  }
  return (u64)(v[1] ^ context->key[1]) << 32 | (v[0] ^ context->key[0]);
}
