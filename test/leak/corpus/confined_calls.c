// Confined functions call each other with secrets live, beside a trap and other
// code.

// entry: seal(output*, public*, 9, secret*) -> output
// expect: confined

#include "../prelude.h"

NOINLINE ONSOC_SECRET u64 derive(const u8 *bytes, size_t size,
                                 ONSOC_SECRET const u64 key[2]) {
  u64 state = key[0];
  while (size--)
    state = rotl_u64(state ^ *bytes++, 13) * key[1];
  return state;
}

NOINLINE void encrypt(ONSOC_OUTPUT u8 *out, const u8 *in, size_t size,
                      ONSOC_SECRET u32 state) {
  while (size--) {
    state = state * 69069 + 1;
    *out++ = *in++ ^ state >> 24;
  }
}

ONSOC_OUTPUT word seal(ONSOC_OUTPUT u8 *out, const u8 *in, size_t size,
                       ONSOC_SECRET const u64 *key) {
  if (size == 0)
    return outside(1);
  const u64 first = derive(in, size, key), second = derive(in, size, key + 2);
  if (size > 1000)
    __builtin_trap();
  encrypt(out, in, size, first);
  encrypt(out + size, in, size, second);
  return first < second;
}
