// SPDX-License-Identifier: GPL-2.0-only
/* Carries GCM's hash from one critical section to the next, as <onsoc/gcm_piece.h> asks. */

#include <crypto/gcm.h>
#include <linux/random.h>

#include "ghash.h"
#include "master.h"

void onsoc_ghash_start(struct onsoc_ghash *hash)
{
	*hash = (struct onsoc_ghash){ .piece.flags = ONSOC_GCM_FIRST };
}

void onsoc_ghash_end(struct onsoc_ghash *hash, const u8 *nonce, const u8 *tag, size_t tag_size)
{
	struct onsoc_gcm_piece *piece = &hash->piece;

	piece->flags |= ONSOC_GCM_LAST | (tag ? ONSOC_GCM_CHECK : 0);
	memcpy(piece->new_salt, nonce, GCM_AES_IV_SIZE);
	put_unaligned_be32(1, piece->new_salt + GCM_AES_IV_SIZE);
	memset(piece->tag_mask, 0xff, tag_size);
	if (tag)
		memcpy(piece->tag, tag, tag_size);
}

int onsoc_ghash_add(struct onsoc_ghash *hash, const struct onsoc_key *key, const u8 *in,
		    size_t size)
{
	struct onsoc_gcm_piece *piece = &hash->piece;
	const struct onsoc_call call = {
		.routine = ONSOC_GCM_HASH, .key = &key->aes, .out = hash->state,
		.in = in, .size = size, .iv = (u8 *)piece,
	};
	int err;

	if (!(piece->flags & ONSOC_GCM_LAST))
		get_random_bytes(piece->new_salt, GCM_AES_IV_SIZE);
	err = onsoc_master_call(&call, onsoc_key_generation(key));
	if (err && err != -EBADMSG)
		return err;

	hash->is_genuine = !err && (piece->flags & ONSOC_GCM_CHECK);
	memcpy(piece->old_salt, piece->new_salt, sizeof(piece->old_salt));
	piece->flags &= ~ONSOC_GCM_FIRST;
	return 0;
}
