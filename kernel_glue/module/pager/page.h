/* SPDX-License-Identifier: GPL-2.0-only */
/* One protected page, and its DRAM. */
#ifndef ONSOC_PAGER_PAGE_H
#define ONSOC_PAGER_PAGE_H

#include "cipher.h"
#include "state.h"

/* The state of a page's copy in DRAM. If the page has a dirty frame, that is newer. */
enum onsoc_page_state {
	ONSOC_PAGE_ZERO,	/* Never written. It may have no DRAM yet. */
	ONSOC_PAGE_PLAIN,
	ONSOC_PAGE_SEALED,
	ONSOC_PAGE_LOST,	/* Its key or frame went with a lost master key. */
};

/* Most of the pager's metadata is these. */
struct onsoc_page {
	struct page *dram;
	u8 tag[ONSOC_TAG_SIZE];
	/* The number of its frame, from 1; 0 if it has none. */
	u16 frame;
	/* Only replacement.c uses these two. */
	u16 unmapped_at, lease_length;
	/* An enum onsoc_page_state. */
	u8 state:2;
	/* For so many more loads, a write is expected to follow a read. */
	u8 expected_writes:2;
	bool locked;
};

/* A task that holds one page's lock may only try for another. */
bool onsoc_page_trylock(struct onsoc_page *page);
void onsoc_page_lock(struct onsoc_page *page);
void onsoc_page_unlock(struct onsoc_page *page);
DEFINE_GUARD(onsoc_page, struct onsoc_page *, onsoc_page_lock(_T), onsoc_page_unlock(_T))

#define onsoc_page_assert_owned(page) \
	lockdep_assert(READ_ONCE((page)->locked) || lockdep_is_held_type(&onsoc_pager.lock, 0))

/* These two need the page's lock, or the exclusive one. */
void onsoc_page_set_state(struct onsoc_page *page, enum onsoc_page_state state);
/* Wipes the page's DRAM and frees it. Nothing maps it, and it has no frame. */
void onsoc_page_free(struct onsoc_page *page);

/* After overwriting plaintext, which DRAM holds until the caches are written back. */
void onsoc_dram_write_back(struct page *dram);
/* Frees a page of DRAM that may hold plaintext. */
void onsoc_wipe_and_free(struct page *dram);

#endif /* ONSOC_PAGER_PAGE_H */
