/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * AES-256-CCM, from the generated routines. As in confined.h, each function
 * masks interrupts and leaves them masked, and @sram is the master key or NULL.
 *
 * A NULL @tag means encryption alone. A wrong tag gives -EBADMSG, and leaves
 * what was decrypted for the caller to wipe.
 */
#ifndef ONSOC_PAGER_CCM_H
#define ONSOC_PAGER_CCM_H

#include "confined.h"

/* One message, formatted as SP 800-38C does it. */
struct onsoc_ccm {
	const struct onsoc_aes_key *key;
	enum onsoc_backend backend;
	size_t size;
	/* B0, the associated data, and counter block 0. */
	u8 blocks[3][ONSOC_AES_BLOCK_SIZE];
	/* Counter block 1. CTR advances it, so a message can be used only once. */
	u8 counter[ONSOC_AES_BLOCK_SIZE];
};

/* @plain is a frame, or is @sealed itself. */
int onsoc_ccm_seal(void *sealed, u8 *tag, const void *plain, const u8 *sram, struct onsoc_ccm *ccm);
int onsoc_ccm_open_to_frame(void *frame, u8 *tag, const void *sealed, const u8 *sram,
			    struct onsoc_ccm *ccm);
int onsoc_ccm_open_in_place(void *page, u8 *tag, const u8 *sram, struct onsoc_ccm *ccm);

/* Makes or checks the tag of public data, which stays as it is. */
int onsoc_ccm_authenticate(u8 *tag, const void *data, bool check, const u8 *sram,
			   struct onsoc_ccm *ccm);

#endif /* ONSOC_PAGER_CCM_H */
