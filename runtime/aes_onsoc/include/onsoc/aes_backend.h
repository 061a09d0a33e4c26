/*===- aes_backend.h - The routines that onsoc-aes-gen emits ----------------===
 *
 * For code that links a back end itself, as a kernel module does. Programs use
 * <onsoc/aes.h>. One back end comes from
 *
 *   onsoc-aes-gen --backend=NAME [--master=SOURCE] [--irqs-off]
 *                 [--prefix=PREFIX] -o NAME.ll
 *   onsoc-cc -c NAME.ll
 *
 * <onsoc/aes_table.h> has each NAME, and what it needs of the CPU.
 *
 * PREFIX defaults to onsoc_aes_NAME. The build leaves each back end, generated
 * with `--master=either --irqs-off`, in share/onsoc/aes/kernel-NAME.ll. That
 * lacks the routines for sectors, gcm_encrypt and gcm_decrypt.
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
#include <onsoc/gcm_piece.h>

/* clang-format off */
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
 * gcm_hash A piece of GCM's hash, padded with zeros to whole blocks. `out` is
 *          16 bytes that carry the digest to the next piece; after the last
 *          one, they are the tag. With `ctr`, it does GCM on a scattered
 *          message.
 * aegis    AEGIS-256, under a 32-byte key that no other mode uses. Both sizes
 *          are multiples of 16. `nonce` is 32 bytes and must never repeat, and
 *          `tag` is 16, or NULL to encrypt without one. Decryption makes one
 *          pass, so after -EBADMSG `out` holds text that the caller must wipe
 *          and show to nobody.
 *
 * The routines for sectors, gcm_encrypt and gcm_decrypt are those of
 * <onsoc/aes.h>, except that the limits of XTS are up to the caller. */
#define ONSOC_AES_ROUTINES(X, ...)                                             \
  X(wrap, (ONSOC_AES_NEW_KEY, ONSOC_SECRET const uint8_t *raw,                 \
           uint32_t format), __VA_ARGS__)                                      \
  X(derive, (ONSOC_AES_NEW_KEY, const uint8_t *seed), __VA_ARGS__)             \
  X(ecb_encrypt, (ONSOC_AES_PARAMETERS), __VA_ARGS__)                          \
  X(ecb_decrypt, (ONSOC_AES_PARAMETERS), __VA_ARGS__)                          \
  X(cbc_encrypt, (ONSOC_AES_PARAMETERS, ONSOC_OUTPUT uint8_t *iv), __VA_ARGS__)\
  X(cbc_decrypt, (ONSOC_AES_PARAMETERS, ONSOC_OUTPUT uint8_t *iv), __VA_ARGS__)\
  X(ctr, (ONSOC_AES_PARAMETERS, uint8_t *iv), __VA_ARGS__)                     \
  X(xts_encrypt, (ONSOC_AES_XTS), __VA_ARGS__)                                 \
  X(xts_decrypt, (ONSOC_AES_XTS), __VA_ARGS__)                                 \
  X(xts_encrypt_sectors, (ONSOC_AES_SECTORS), __VA_ARGS__)                     \
  X(xts_decrypt_sectors, (ONSOC_AES_SECTORS), __VA_ARGS__)                     \
  X(ccm_tag, (ONSOC_AES_PARAMETERS, const uint8_t *blocks, uint32_t check),    \
    __VA_ARGS__)                                                               \
  X(gcm_encrypt, (ONSOC_AES_AEAD, ONSOC_OUTPUT uint8_t *tag), __VA_ARGS__)     \
  X(gcm_decrypt, (ONSOC_AES_AEAD, const uint8_t *tag), __VA_ARGS__)            \
  X(aegis_encrypt, (ONSOC_AES_AEAD, ONSOC_OUTPUT uint8_t *tag), __VA_ARGS__)   \
  X(aegis_decrypt, (ONSOC_AES_AEAD, const uint8_t *tag), __VA_ARGS__)          \
  X(gcm_hash, (ONSOC_AES_PARAMETERS, const struct onsoc_gcm_piece *piece),     \
    __VA_ARGS__)
/* clang-format on */

#define ONSOC_AES_NEW_KEY                                                      \
  ONSOC_OUTPUT struct onsoc_aes_key *key, ONSOC_ONCHIP const uint8_t *master
#define ONSOC_AES_PARAMETERS                                                   \
  const struct onsoc_aes_key *key, ONSOC_ONCHIP const uint8_t *master,         \
      ONSOC_OUTPUT uint8_t *out, ONSOC_SECRET const uint8_t *in, size_t size
#define ONSOC_AES_XTS                                                          \
  ONSOC_AES_PARAMETERS, const uint8_t *iv, uint32_t first_block
#define ONSOC_AES_SECTORS ONSOC_AES_PARAMETERS, size_t count, const uint8_t *iv
#define ONSOC_AES_AEAD                                                         \
  ONSOC_AES_PARAMETERS, const uint8_t *nonce, ONSOC_SECRET const uint8_t *aad, \
      size_t aad_size

/* Declares every routine. ATTRIBUTES is ONSOC_IRQS_OFF for a back end generated
 * with --irqs-off, and otherwise empty. The struct takes the semicolon. */
#define ONSOC_AES_DECLARE_BACKEND(PREFIX, ATTRIBUTES)                          \
  ONSOC_AES_ROUTINES(ONSOC_AES_DECLARE_ROUTINE, PREFIX, ATTRIBUTES)            \
  struct onsoc_aes_key
#define ONSOC_AES_DECLARE_ROUTINE(NAME, PARAMETERS, PREFIX, ATTRIBUTES)        \
  ATTRIBUTES int PREFIX##_##NAME PARAMETERS;

#endif /* ONSOC_AES_BACKEND_H */
