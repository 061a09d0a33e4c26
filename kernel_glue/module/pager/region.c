// SPDX-License-Identifier: GPL-2.0-only
/* Gives a region's pages their DRAM, and seals and opens them. */

#include <linux/mm.h>

#include "counters.h"
#include "region.h"
#include "state.h"

bool onsoc_region_needs_frames(const struct onsoc_region *region)
{
	return region->always || READ_ONCE(onsoc_pager.locked) || READ_ONCE(onsoc_pager.paused);
}

void onsoc_region_unmap(struct onsoc_region *region, unsigned long first, unsigned long count)
{
	lockdep_assert_held(&onsoc_pager.lock);
	unmap_mapping_range(region->mapping, (loff_t)(region->base + first) << PAGE_SHIFT,
			    (loff_t)count << PAGE_SHIFT, true);
}

void onsoc_region_set_origin(struct onsoc_region *region, const struct onsoc_origin *origin)
{
	mmap_assert_write_locked(region->process->mm);
	region->origin = *origin;
	if (origin->file)
		get_file(origin->file);
}

/* The kernel counts no page of a PFN mapping, and the OOM killer goes by this count. */
void onsoc_region_charge(struct onsoc_region *region, long pages)
{
	onsoc_add_mm_counter(region->process->mm, MM_ANONPAGES, pages);
	atomic_long_add(pages, &onsoc_pager.pages);
}

struct onsoc_page *onsoc_region_reserve(struct onsoc_region *region, unsigned long index, gfp_t gfp)
{
	struct onsoc_page *page = onsoc_tree_reserve(&region->tree, index, gfp);
	struct page *dram;

	mmap_assert_locked(region->process->mm);
	if (!page || READ_ONCE(page->dram))
		return page;
	/* Not high memory: another CPU may have to do the sealing. */
	dram = alloc_page(gfp | __GFP_ZERO);
	if (!dram)
		return NULL;
	if (cmpxchg(&page->dram, NULL, dram))
		__free_page(dram);
	else
		onsoc_region_charge(region, 1);
	return page;
}

int onsoc_region_seal(struct onsoc_region *region, unsigned long index, const void *plain)
{
	struct onsoc_page *page = onsoc_tree_page(&region->tree, index);
	const struct onsoc_label label = {
		.counter = onsoc_cipher_fresh_counter(),
		.mapping_id = region->tree.mapping_id,
		.index = index,
	};
	int err = onsoc_counter_set(&region->tree, index, label.counter) ?:
		  onsoc_cipher_seal(&label, page_address(page->dram), plain, page->tag);

	if (err)
		return err;
	if (page->state == ONSOC_PAGE_PLAIN)
		onsoc_dram_write_back(page->dram);
	onsoc_page_set_state(page, ONSOC_PAGE_SEALED);
	atomic64_inc(&onsoc_pager.pages_sealed);
	return 0;
}

int onsoc_region_open(struct onsoc_region *region, unsigned long index, void *plain)
{
	struct onsoc_page *page = onsoc_tree_page(&region->tree, index);
	struct onsoc_label label = { .mapping_id = region->tree.mapping_id, .index = index };
	void *sealed = page_address(page->dram);
	int err = onsoc_counter_get(&region->tree, index, &label.counter);

	if (err)
		return err;
	err = onsoc_cipher_open(&label, plain, sealed, page->tag);
	if (err == -EBADMSG && region->integrity == ONSOC_INTEGRITY_NONE)
		err = 0;
	if (!err)
		atomic64_inc(&onsoc_pager.pages_opened);
	if (plain != sealed)
		return err;

	if (!err) {
		onsoc_page_set_state(page, ONSOC_PAGE_PLAIN);
	} else if (err == -EBADMSG) {
		/* The same nonce gives the same ciphertext back. Its tag would be a forger's prize. */
		if (onsoc_cipher_seal(&label, sealed, plain, NULL))
			clear_page(sealed);
		onsoc_dram_write_back(page->dram);
	}
	return err;
}

int onsoc_region_seal_in_place(struct onsoc_region *region, unsigned long index)
{
	struct onsoc_page *page = onsoc_tree_page(&region->tree, index);

	return onsoc_region_seal(region, index, page_address(page->dram));
}
