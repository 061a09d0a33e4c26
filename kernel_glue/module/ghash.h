/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef ONSOC_GHASH_H
#define ONSOC_GHASH_H

#include <onsoc/gcm_piece.h>

#include "key.h"

/* GCM's hash between critical sections. Nothing in it is secret. */
struct onsoc_ghash {
	struct onsoc_gcm_piece piece;
	/* The sealed digest, and in the end the tag, if that is not checked. */
	u8 state[ONSOC_AES_BLOCK_SIZE];
	bool is_genuine;
};

void onsoc_ghash_start(struct onsoc_ghash *hash);

/* The next piece is the last. With a @tag, it sets is_genuine. */
void onsoc_ghash_end(struct onsoc_ghash *hash, const u8 *nonce, const u8 *tag, size_t tag_size);

/* If onsoc_master_call() fails, nothing is hashed, and it may be called again. */
int onsoc_ghash_add(struct onsoc_ghash *hash, const struct onsoc_key *key, const u8 *in,
		    size_t size);

#endif /* ONSOC_GHASH_H */
