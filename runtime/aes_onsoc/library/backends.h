/*===- backends.h - The back ends of this architecture --------------------===*/

#ifndef ONSOC_AES_LIBRARY_BACKENDS_H
#define ONSOC_AES_LIBRARY_BACKENDS_H

#include <onsoc/aes_backend.h>

#include <stdbool.h>

/* Fastest first. */
/* clang-format off */
#if defined(__x86_64__)
#define FOR_EACH_BACKEND(X, ...)                                               \
  X(vaes_avx512, __VA_ARGS__)                                                  \
  X(vaes_avx2, __VA_ARGS__)                                                    \
  X(aesni_avx, __VA_ARGS__)                                                    \
  X(aesni, __VA_ARGS__)                                                        \
  X(ssse3, __VA_ARGS__)
#elif defined(__aarch64__)
#define FOR_EACH_BACKEND(X, ...)                                               \
  X(armv8_ce, __VA_ARGS__)                                                     \
  X(armv8_neon, __VA_ARGS__)
#elif defined(__arm__)
#define FOR_EACH_BACKEND(X, ...) X(armv7_neon, __VA_ARGS__)
#else
#error "there is no back end for this architecture"
#endif
/* clang-format on */

#define ENUMERATE(NAME, ...) BACKEND_##NAME,
enum backend_id { FOR_EACH_BACKEND(ENUMERATE, ) BACKEND_COUNT };
#undef ENUMERATE

#define DECLARE(NAME, ...) ONSOC_AES_DECLARE_BACKEND(onsoc_aes_##NAME, );
FOR_EACH_BACKEND(DECLARE, )
#undef DECLARE

#define MODE_PARAMETERS                                                        \
  const struct onsoc_aes_key *, const uint8_t *, uint8_t *, const uint8_t *,   \
      size_t

struct backend {
  const char *name;
  int (*wrap)(struct onsoc_aes_key *, const uint8_t *, const uint8_t *,
              uint32_t);
  int (*ecb_encrypt)(MODE_PARAMETERS);
  int (*ecb_decrypt)(MODE_PARAMETERS);
  int (*cbc_encrypt)(MODE_PARAMETERS, uint8_t *);
  int (*cbc_decrypt)(MODE_PARAMETERS, uint8_t *);
  int (*ctr)(MODE_PARAMETERS, uint8_t *);
  int (*xts_encrypt)(MODE_PARAMETERS, const uint8_t *, uint32_t);
  int (*xts_decrypt)(MODE_PARAMETERS, const uint8_t *, uint32_t);
};

#pragma GCC visibility push(hidden)

extern const struct backend onsoc_aes_backends[BACKEND_COUNT];

bool onsoc_aes_cpu_runs(enum backend_id id);
bool onsoc_aes_passes_self_test(const struct backend *backend);

/* The first that runs and passes, or BACKEND_COUNT. */
enum backend_id onsoc_aes_chosen(void);

#pragma GCC visibility pop

#endif /* ONSOC_AES_LIBRARY_BACKENDS_H */
