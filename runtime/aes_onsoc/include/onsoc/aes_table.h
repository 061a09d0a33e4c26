/*===- aes_table.h - The back ends of the generated AES ---------------------===
 *
 * The generator, the library, the module, the build and the tests all read this
 * table. Each architecture's rows are fastest first:
 *
 *   X(name, (registers, lanes, vectors, temporaries), F(feature)..., ...)
 *
 * The CPU has so many vector `registers`, of so many `lanes` of 16 bytes. More
 * than `vectors` registers of blocks in flight gain nothing. A round takes
 * `temporaries` registers besides its state and its key. The features have
 * LLVM's names.
 *
 *===----------------------------------------------------------------------===*/

#ifndef ONSOC_AES_TABLE_H
#define ONSOC_AES_TABLE_H

/* clang-format off */
#define ONSOC_AES_BACKENDS_x86_64(X, F, ...)                                   \
  X(vaes_avx512, (32, 4, 4, 0), F(aes) F(pclmul) F(vaes) F(vpclmulqdq)         \
    F(avx) F(avx2) F(avx512f) F(avx512bw) F(avx512vl), __VA_ARGS__)            \
  X(vaes_avx2,   (16, 2, 8, 0), F(aes) F(pclmul) F(vaes) F(vpclmulqdq)         \
    F(avx) F(avx2), __VA_ARGS__)                                               \
  X(aesni_avx,   (16, 1, 8, 0), F(aes) F(pclmul) F(avx), __VA_ARGS__)          \
  X(aesni,       (16, 1, 8, 0), F(aes) F(pclmul) F(ssse3), __VA_ARGS__)        \
  X(ssse3,       (16, 1, 4, 5), F(ssse3), __VA_ARGS__)

#define ONSOC_AES_BACKENDS_aarch64(X, F, ...)                                  \
  X(armv8_ce,    (32, 1, 8, 0), F(neon) F(aes), __VA_ARGS__)                   \
  X(armv8_neon,  (32, 1, 8, 18), F(neon), __VA_ARGS__)

#define ONSOC_AES_BACKENDS_arm(X, F, ...)                                      \
  X(armv7_neon,  (16, 1, 8, 6), F(neon), __VA_ARGS__)
/* clang-format on */

/* Those of the architecture that is being compiled for. */
#if defined(__x86_64__)
#define ONSOC_AES_BACKENDS ONSOC_AES_BACKENDS_x86_64
#elif defined(__aarch64__)
#define ONSOC_AES_BACKENDS ONSOC_AES_BACKENDS_aarch64
#elif defined(__arm__)
#define ONSOC_AES_BACKENDS ONSOC_AES_BACKENDS_arm
#endif

#endif /* ONSOC_AES_TABLE_H */
