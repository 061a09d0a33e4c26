/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * AEGIS-256, from the generated routines. As in confined.h, each function masks
 * interrupts and leaves them masked, and @sram is the master key or NULL.
 *
 * A wrong tag gives -EBADMSG, and leaves what was decrypted for the caller to wipe.
 */
#ifndef ONSOC_PAGER_AEGIS_H
#define ONSOC_PAGER_AEGIS_H

#include "confined.h"

#define ONSOC_NONCE_SIZE 32

struct onsoc_aegis {
	const struct onsoc_aes_key *key;
	enum onsoc_backend backend;
	const u8 *nonce;
	size_t size;
	const u8 *associated;
	size_t associated_size;
};

/* @plain is a frame, or is @sealed itself. @tag may be NULL. */
int onsoc_aegis_seal(void *sealed, u8 *tag, const void *plain, const u8 *sram,
		     const struct onsoc_aegis *message);
int onsoc_aegis_open_to_frame(void *frame, const u8 *tag, const void *sealed, const u8 *sram,
			      const struct onsoc_aegis *message);
int onsoc_aegis_open_in_place(void *page, const u8 *tag, const u8 *sram,
			      const struct onsoc_aegis *message);

#endif /* ONSOC_PAGER_AEGIS_H */
