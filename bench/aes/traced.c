/*===- traced.c - One AES-256-XTS call on Arm, for QEMU to trace ----------===*/

/* Usage: traced ROUTINE
 *
 * No branch depends on a key, so Linux's round keys can be anything. */

#include "runtime/aes_onsoc/library/backends.h"

#include <string.h>

enum { SIZE = 4096, ROUNDS = 14 };

void ce_aes_xts_encrypt(uint8_t *out, const uint8_t *in, const void *keys,
                        int rounds, int bytes, const void *tweak_keys,
                        uint8_t *iv, int first);
/* The last argument is ARMv7's alone. */
void aesbs_xts_encrypt(uint8_t *out, const uint8_t *in, const void *keys,
                       int rounds, int blocks, uint8_t *iv,
                       int reorder_last_tweak);

static _Alignas(64) uint8_t data[SIZE], keys[4096], iv[16];

/* The trace is cut at its two calls. */
__attribute__((noinline)) void boundary(void) { __asm__ volatile(""); }

int main(int argc, char **argv) {
  const char *routine = argv[argc - 1];
  for (enum backend_id id = 0; id != BACKEND_COUNT; ++id) {
    const struct backend *backend = &onsoc_aes_backends[id];
    if (strcmp(routine, backend->name) != 0)
      continue;
    struct onsoc_aes_key key;
    int status = backend->wrap(&key, keys, keys, 32 | ONSOC_AES_FORMAT_XTS);
    boundary();
    status |= backend->xts_encrypt(&key, keys, data, data, SIZE, iv, 0);
    boundary();
    return status != 0;
  }
  if (!strcmp(routine, "aes-neonbs")) {
    boundary();
    aesbs_xts_encrypt(data, data, keys, ROUNDS, SIZE / 16, iv, 0);
    boundary();
    return 0;
  }
#ifdef __aarch64__
  if (!strcmp(routine, "aes-ce")) {
    boundary();
    ce_aes_xts_encrypt(data, data, keys, ROUNDS, SIZE, keys, iv, 1);
    boundary();
    return 0;
  }
#endif
  return 1;
}
