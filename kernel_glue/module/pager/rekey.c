// SPDX-License-Identifier: GPL-2.0-only

#include "counters.h"
#include "rekey.h"
#include "state.h"
#include "window.h"

static void mark_lost(struct onsoc_region *region)
{
	struct onsoc_page *page;
	unsigned long index;

	onsoc_region_unmap(region, 0, region->pages);
	onsoc_for_each_page(page, region, index, 0, region->pages) {
		/* Whatever erased the master key may have erased the SRAM's frames too. */
		if (page->frame || page->state == ONSOC_PAGE_SEALED)
			onsoc_page_set_state(page, ONSOC_PAGE_LOST);
		if (page->frame)
			onsoc_window_drop(onsoc_frame_numbered(page->frame));
	}
}

int onsoc_need_key(void)
{
	struct onsoc_region *region;
	int err;

	onsoc_pager_assert_held();
	if (onsoc_cipher_has_key())
		return 0;
	err = onsoc_cipher_new_key();
	if (err)
		return err;
	onsoc_counters_reset();
	list_for_each_entry(region, &onsoc_pager.regions, node)
		mark_lost(region);
	return 0;
}
