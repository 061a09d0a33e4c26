// SPDX-License-Identifier: GPL-2.0-only

#include "counters.h"
#include "rekey.h"
#include "state.h"
#include "window.h"

/* Takes away a region's frames. Their pages are lost, and with @sealed_too the sealed ones are. */
static void mark_lost(struct onsoc_region *region, bool sealed_too)
{
	struct onsoc_page *page;
	unsigned long index;

	onsoc_region_unmap(region, 0, region->pages);
	onsoc_for_each_page(page, region, index, 0, region->pages) {
		if (page->frame || (sealed_too && page->state == ONSOC_PAGE_SEALED))
			onsoc_page_set_state(page, ONSOC_PAGE_LOST);
		if (page->frame)
			onsoc_window_drop(onsoc_frame_numbered(page->frame));
	}
}

static void start_again(bool new_key)
{
	struct onsoc_region *region;

	onsoc_pager_assert_exclusive();
	onsoc_counters_reset();
	onsoc_frames_wipe_free();
	list_for_each_entry(region, &onsoc_pager.regions, node)
		mark_lost(region, new_key || region->integrity == ONSOC_INTEGRITY_TREE);
}

int onsoc_need_key(void)
{
	int err;

	if (onsoc_cipher_has_key())
		return 0;
	err = onsoc_cipher_new_key();
	/* Whatever erased the master key may have erased the rest of the SRAM too. */
	if (!err)
		start_again(true);
	return err;
}

void onsoc_forget_sram(void)
{
	onsoc_cipher_restore_counter();
	start_again(false);
}
