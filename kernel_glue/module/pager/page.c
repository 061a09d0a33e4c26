// SPDX-License-Identifier: GPL-2.0-only
/* Seals and opens pages. */

#include <linux/mm.h>

#include "arch.h"
#include "page.h"
#include "pager.h"
#include "region.h"

void onsoc_page_set_state(struct onsoc_page *page, enum onsoc_page_state state)
{
	lockdep_assert_held(&onsoc_pager.mutex);
	onsoc_pager.plain_pages += (state == ONSOC_PAGE_PLAIN) - (page->state == ONSOC_PAGE_PLAIN);
	page->state = state;
}

/* Until the cache is written back, DRAM still holds the plaintext. */
static void write_back(struct page *dram)
{
	onsoc_write_back(page_address(dram), PFN_PHYS(page_to_pfn(dram)), PAGE_SIZE);
}

static u8 *tag_of(const struct onsoc_region *region, struct onsoc_page *page)
{
	return region->integrity == ONSOC_INTEGRITY_NONE ? NULL : page->tag;
}

int onsoc_page_seal(struct onsoc_region *region, unsigned long index, const void *plain)
{
	struct onsoc_page *page = onsoc_tree_page(&region->tree, index);
	const struct onsoc_label label = {
		.counter = onsoc_cipher_fresh_counter(),
		.mapping_id = region->tree.mapping_id,
		.index = index,
	};
	int err = onsoc_tree_set_counter(&region->tree, index, label.counter) ?:
		  onsoc_cipher_seal(&label, page_address(page->dram), plain, tag_of(region, page));

	if (err)
		return err;
	if (page->state == ONSOC_PAGE_PLAIN)
		write_back(page->dram);
	onsoc_page_set_state(page, ONSOC_PAGE_SEALED);
	onsoc_pager.pages_sealed++;
	return 0;
}

int onsoc_page_open(struct onsoc_region *region, unsigned long index, void *plain)
{
	struct onsoc_page *page = onsoc_tree_page(&region->tree, index);
	struct onsoc_label label = { .mapping_id = region->tree.mapping_id, .index = index };
	void *sealed = page_address(page->dram);
	int err = onsoc_tree_get_counter(&region->tree, index, &label.counter);

	if (err)
		return err;
	err = onsoc_cipher_open(&label, plain, sealed, tag_of(region, page));
	if (!err)
		onsoc_pager.pages_opened++;
	if (plain != sealed)
		return err;

	if (!err) {
		onsoc_page_set_state(page, ONSOC_PAGE_PLAIN);
	} else if (err == -EBADMSG) {
		/* The page was decrypted in place. CTR under the same nonce encrypts it again. */
		if (onsoc_cipher_seal(&label, sealed, plain, NULL))
			clear_page(sealed);
		write_back(page->dram);
	}
	return err;
}

void onsoc_wipe_and_free(struct page *dram)
{
	memzero_explicit(page_address(dram), PAGE_SIZE);
	write_back(dram);
	__free_page(dram);
}

void onsoc_page_free(struct onsoc_page *page)
{
	if (page->state == ONSOC_PAGE_PLAIN)
		onsoc_wipe_and_free(page->dram);
	else
		__free_page(page->dram);
	onsoc_page_set_state(page, ONSOC_PAGE_ZERO);
	page->dram = NULL;
}
