/*===- traced.c - One AES-256-XTS call on Arm, for QEMU to trace ----------===*/

/* Usage: traced ROUTINE encrypt|decrypt
 *
 * No branch depends on a key, so Linux's round keys can be anything. */

#include "runtime/aes_onsoc/library/backends.h"

#include <string.h>

enum { SIZE = 4096, ROUNDS = 14 };

typedef void linux_ce(uint8_t *out, const uint8_t *in, const void *keys,
                      int rounds, int bytes, const void *tweak_keys,
                      uint8_t *iv, int first);
linux_ce ce_aes_xts_encrypt, ce_aes_xts_decrypt;
/* The last argument is ARMv7's alone. */
typedef void linux_sliced(uint8_t *out, const uint8_t *in, const void *keys,
                          int rounds, int blocks, uint8_t *iv,
                          int reorder_last_tweak);
linux_sliced aesbs_xts_encrypt, aesbs_xts_decrypt;

static _Alignas(64) uint8_t data[SIZE], keys[4096], iv[16];

/* The trace is cut at its two calls. */
__attribute__((noinline)) void boundary(void) { __asm__ volatile(""); }

int main(int argc, char **argv) {
  const char *routine = argv[argc - 2];
  bool decrypt = !strcmp(argv[argc - 1], "decrypt");
  for (enum backend_id id = 0; id != BACKEND_COUNT; ++id) {
    const struct backend *backend = &onsoc_aes_backends[id];
    if (strcmp(routine, backend->name) != 0)
      continue;
    struct onsoc_aes_key key;
    int status = backend->wrap(&key, keys, keys, 32 | ONSOC_AES_FORMAT_XTS);
    __auto_type xts = decrypt ? backend->xts_decrypt : backend->xts_encrypt;
    boundary();
    status |= xts(&key, keys, data, data, SIZE, iv, 0);
    boundary();
    return status != 0;
  }
  if (!strcmp(routine, "aes-neonbs")) {
    linux_sliced *xts = decrypt ? aesbs_xts_decrypt : aesbs_xts_encrypt;
    boundary();
    xts(data, data, keys, ROUNDS, SIZE / 16, iv, 0);
    boundary();
    return 0;
  }
#ifdef __aarch64__
  if (!strcmp(routine, "aes-ce")) {
    linux_ce *xts = decrypt ? ce_aes_xts_decrypt : ce_aes_xts_encrypt;
    boundary();
    xts(data, data, keys, ROUNDS, SIZE, keys, iv, 1);
    boundary();
    return 0;
  }
#endif
  return 1;
}
