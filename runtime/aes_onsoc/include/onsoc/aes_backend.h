/*===- aes_backend.h - The routines that onsoc-aes-gen emits ----------------===
 *
 * For code that links a back end itself, as a kernel module does. Programs use
 * <onsoc/aes.h>. One back end comes from
 *
 *   onsoc-aes-gen --backend=NAME [--master=SOURCE] [--irqs-off]
 *                 [--prefix=PREFIX] -o NAME.ll
 *   onsoc-cc -c NAME.ll
 *
 *   NAME          Needs
 *   vaes_avx512   x86-64: AES, VAES, VPCLMULQDQ, AVX-512 F, BW and VL
 *   vaes_avx2     x86-64: AES, VAES, VPCLMULQDQ, AVX2
 *   aesni_avx     x86-64: AES, PCLMULQDQ, AVX
 *   aesni         x86-64: AES, PCLMULQDQ, SSSE3
 *   ssse3         x86-64: SSSE3
 *   armv8_ce      AArch64: AES
 *   armv8_neon    AArch64
 *   armv7_neon    ARMv7-A: NEON
 *
 * PREFIX defaults to onsoc_aes_NAME. The build leaves each back end, generated
 * with `--master=either --irqs-off`, in share/onsoc/aes/kernel-NAME.ll.
 *
 *   SOURCE            The master key is
 *   pointer           at `master`, in on-chip memory (the default)
 *   debug-registers   in the CPU; `master` is ignored
 *   either            at `master`, or in the CPU if that is NULL
 *
 * Taking the master key as little-endian words, the debug registers hold:
 *
 *   x86-64    DR0-3: the four 64-bit words.
 *   AArch64   DBGBVR0-3, then DBGWVR0-3: the eight 32-bit words, in bits 33:2.
 *   ARMv7     DBGBVR0-3, then DBGWVR0-3: bits 31:2 of the eight 32-bit words,
 *             in place. Bits 1:0 of word i are bits 2i+3:2i+2 of DBGBVR4.
 *
 * Other bits of those registers are ignored.
 *
 *===----------------------------------------------------------------------===*/

#ifndef ONSOC_AES_BACKEND_H
#define ONSOC_AES_BACKEND_H

#include <onsoc.h>
#include <onsoc/aes_key.h>

/* Every routine returns 0, or writes nothing and returns
 *
 *   -EINVAL        for a format or size that the mode does not take;
 *   -EKEYREJECTED  if `key` is damaged, or not wrapped under this master key.
 *
 * Buffers need no alignment. `out` is `in`, or does not overlap it. A routine
 * calls nothing, and leaves no secret in a register.
 *
 * wrap     `raw` is one key, or two if `format` has ONSOC_AES_FORMAT_XTS. It
 *          cannot tell a lost master key: first check that with an older key.
 * derive   Likewise, but makes an AES-256 key from ONSOC_AES_SEED_SIZE random
 *          bytes. They may be public, and the real key is never in memory.
 * ecb      `size` is a multiple of 16. With 0, it only checks the key.
 * cbc      Likewise. `iv` becomes the last block of ciphertext.
 * ctr      Any size. `iv` is a 128-bit big-endian counter, and advances by one
 *          for each block or part of one.
 * xts      `size` is at least 16. The data starts at block `first_block` of the
 *          unit that `iv` names. If `size` is no multiple of 16 the ciphertext
 *          is stolen, so a unit's last whole block goes in one call with its
 *          tail. It is up to the caller that the two keys differ, and that a
 *          unit has at most 2^20 blocks.
 * ccm_tag  The 16-byte tag of CCM (SP 800-38C), under an AES-256 key. `in` is
 *          whole blocks of plaintext. `blocks` is B0, one formatted block of
 *          associated data, and counter block 0. It writes the tag to `out`;
 *          with `check` it writes nothing, and returns -EBADMSG if `out`
 *          holds another.
 *
 * ATTRIBUTES is ONSOC_IRQS_OFF for a back end generated with --irqs-off, and
 * otherwise empty. */
#define ONSOC_AES_DECLARE_BACKEND(PREFIX, ATTRIBUTES)                          \
  ATTRIBUTES int PREFIX##_wrap(ONSOC_OUTPUT struct onsoc_aes_key *key,         \
                               ONSOC_ONCHIP const uint8_t *master,             \
                               ONSOC_SECRET const uint8_t *raw,                \
                               uint32_t format);                               \
  ATTRIBUTES int PREFIX##_derive(ONSOC_OUTPUT struct onsoc_aes_key *key,       \
                                 ONSOC_ONCHIP const uint8_t *master,           \
                                 const uint8_t *seed);                         \
  ATTRIBUTES int PREFIX##_ccm_tag(ONSOC_AES_PARAMETERS, const uint8_t *blocks, \
                                  uint32_t check);                             \
  ATTRIBUTES int PREFIX##_ecb_encrypt(ONSOC_AES_PARAMETERS);                   \
  ATTRIBUTES int PREFIX##_ecb_decrypt(ONSOC_AES_PARAMETERS);                   \
  ATTRIBUTES int PREFIX##_cbc_encrypt(ONSOC_AES_PARAMETERS,                    \
                                      ONSOC_OUTPUT uint8_t *iv);               \
  ATTRIBUTES int PREFIX##_cbc_decrypt(ONSOC_AES_PARAMETERS,                    \
                                      ONSOC_OUTPUT uint8_t *iv);               \
  ATTRIBUTES int PREFIX##_ctr(ONSOC_AES_PARAMETERS, uint8_t *iv);              \
  ATTRIBUTES int PREFIX##_xts_encrypt(ONSOC_AES_PARAMETERS, const uint8_t *iv, \
                                      uint32_t first_block);                   \
  ATTRIBUTES int PREFIX##_xts_decrypt(ONSOC_AES_PARAMETERS, const uint8_t *iv, \
                                      uint32_t first_block)

#define ONSOC_AES_PARAMETERS                                                   \
  const struct onsoc_aes_key *key, ONSOC_ONCHIP const uint8_t *master,         \
      ONSOC_OUTPUT uint8_t *out, ONSOC_SECRET const uint8_t *in, size_t size

#endif /* ONSOC_AES_BACKEND_H */
