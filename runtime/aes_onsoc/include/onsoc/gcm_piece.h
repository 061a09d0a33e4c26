/*===- gcm_piece.h - The request to a back end's gcm_hash -------------------===
 *
 * A bare digest would give the hash key away. So between pieces it is under a
 * pad, which is a salt encrypted with the key. No salt may be used twice under
 * one key: take 12 random bytes, and 4 zeros, with which no counter of GCM
 * ends.
 *
 * The last piece is the block of the two lengths. Its `new_salt` is the nonce
 * and counter 1, which makes its result the tag.
 *
 *===----------------------------------------------------------------------===*/

#ifndef ONSOC_GCM_PIECE_H
#define ONSOC_GCM_PIECE_H

#include <onsoc/aes_key.h>

/* No digest comes in. */
#define ONSOC_GCM_FIRST 1
#define ONSOC_GCM_LAST 2
/* With the last: writes nothing, and returns -EBADMSG unless the tag is `tag`.
 */
#define ONSOC_GCM_CHECK 4

struct onsoc_gcm_piece {
  /* Of the digest that comes in, and of the one that goes out. */
  uint8_t old_salt[16], new_salt[16];
  /* The bits of the tag that count. The others are made zero. */
  uint8_t tag_mask[16];
  uint32_t flags;
  uint8_t tag[16];
};

#endif /* ONSOC_GCM_PIECE_H */
