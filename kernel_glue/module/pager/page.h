/* SPDX-License-Identifier: GPL-2.0-only */
/* One protected page, and the steps between its states. The pager's mutex is held. */
#ifndef ONSOC_PAGER_PAGE_H
#define ONSOC_PAGER_PAGE_H

#include "cipher.h"

struct onsoc_frame;
struct onsoc_region;

/* The state of a page's copy in DRAM. If the page has a dirty frame, that is newer. */
enum onsoc_page_state {
	ONSOC_PAGE_ZERO,	/* Never written. It may have no DRAM yet. */
	ONSOC_PAGE_PLAIN,
	ONSOC_PAGE_SEALED,
	ONSOC_PAGE_LOST,	/* Its key or frame went with a lost master key. */
};

struct onsoc_page {
	struct page *dram;
	u8 tag[ONSOC_TAG_SIZE];
	/* The number of its frame, from 1; 0 if it has none. */
	u32 frame;
	enum onsoc_page_state state;
};

void onsoc_page_set_state(struct onsoc_page *page, enum onsoc_page_state state);

/* Encrypts @plain, which is the page's frame or its own DRAM, under a fresh counter. */
int onsoc_page_seal(struct onsoc_region *region, unsigned long index, const void *plain);

/*
 * Decrypts into @plain, likewise. Fails with -EBADMSG if the page was tampered
 * with, and then leaves its DRAM as it found it.
 */
int onsoc_page_open(struct onsoc_region *region, unsigned long index, void *plain);

/* Wipes the page's DRAM and frees it. Nothing maps it, and it has no frame. */
void onsoc_page_free(struct onsoc_page *page);

/* Frees a page of DRAM that may hold plaintext. Needs no mutex. */
void onsoc_wipe_and_free(struct page *dram);

#endif /* ONSOC_PAGER_PAGE_H */
