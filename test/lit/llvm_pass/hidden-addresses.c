// The address of a secret may not leave as an integer, however it is disguised.
// TARGETS: x86_64 thumb
// DEFINE: %{verify} = %target -c %s -o %t.o -ferror-limit=0 -Xclang -verify-ignore-unexpected=note -Xclang -verify
// RUN: onsoc-cc -O0 -DLOST %{verify}
// RUN: onsoc-cc -DGLOBAL %{verify}=global
// RUN: onsoc-cc %target -O2 -c %s -o %t.o

#include <onsoc.h>
#include <stddef.h>
#include <stdint.h>

#define KEY ONSOC_SECRET const uint8_t *key
ONSOC_SECRET uint8_t master[32];

size_t length(KEY, ONSOC_SECRET const uint8_t *end) { return end - key; }
size_t misalignment(KEY) { return (uintptr_t)key % 16; }
size_t padding(KEY) { return (((uintptr_t)key + 63) & ~(uintptr_t)63) - (uintptr_t)key; }
int overlaps(KEY, const uint8_t *other) { return (uintptr_t)other - (uintptr_t)key < 32; }
uintptr_t on_purpose(KEY) { return (uintptr_t)onsoc_declassify(key) | 1; }

void count_blocks(size_t *count, KEY, size_t size) {
  const uint8_t *next = key;
  for (; size >= 16; size -= 16)
    next += 16;
  *count = (next - key) / 16;
}

#if defined(LOST)
void remember(uintptr_t);

uintptr_t tagged(KEY) { return (uintptr_t)key + 3; }      // expected-error {{address of the secret 'key' is returned}}
uintptr_t frame(void) { return (uintptr_t)master >> 4; }  // expected-error {{'master' is returned}}
uint32_t cut(KEY) { return (uint32_t)(uintptr_t)key * 3; } // expected-error {{'key' is returned}}
ptrdiff_t relative(KEY, const uint8_t *arena) { return key - arena; } // expected-error {{'key' is returned}}
void *back(KEY) { return (void *)((uintptr_t)key / 3 * 3); } // expected-error {{'key' is returned}}
void *indexed(KEY, char *zero) { return zero + (uintptr_t)key; } // expected-error {{'key' is returned}}

void stored(uintptr_t *word, uint8_t *bytes, KEY, uintptr_t mask, int which) {
  word[0] = (uintptr_t)key ^ mask;         // expected-error {{'key' is stored}}
  word[1] = which ? ~(uintptr_t)key : mask; // expected-error {{'key' is stored}}
  for (int i = 1; i < 4; i++)
    bytes[i] = (uintptr_t)key >> 8 * i; // expected-error {{'key' is stored}}
}

void passed(KEY) { remember(__builtin_bswap32((uintptr_t)key)); } // expected-error {{'key' is passed to 'remember'}}

uintptr_t through_a_local(KEY, int i, int j) {
  uintptr_t words[64] = {0};
  words[i] = (uintptr_t)key | 1;
  return words[j]; // expected-error {{'key' is returned}}
}

#elif defined(GLOBAL)
uintptr_t handle = (uintptr_t)master + 1; // global-error {{'master' is stored in 'handle'}}
#endif
