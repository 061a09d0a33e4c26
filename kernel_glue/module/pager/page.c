// SPDX-License-Identifier: GPL-2.0-only

#include <linux/mm.h>
#include <linux/wait_bit.h>

#include "arch.h"
#include "page.h"

bool onsoc_page_trylock(struct onsoc_page *page)
{
	return !xchg(&page->locked, true);
}

void onsoc_page_lock(struct onsoc_page *page)
{
	wait_var_event(&page->locked, onsoc_page_trylock(page));
}

void onsoc_page_unlock(struct onsoc_page *page)
{
	/* An exchange is the full barrier that wake_up_var() needs. */
	WARN_ON_ONCE(!xchg(&page->locked, false));
	wake_up_var(&page->locked);
}

void onsoc_page_set_state(struct onsoc_page *page, enum onsoc_page_state state)
{
	int change = (state == ONSOC_PAGE_PLAIN) - (page->state == ONSOC_PAGE_PLAIN);

	onsoc_page_assert_owned(page);
	if (change)
		atomic_long_add(change, &onsoc_pager.plain_pages);
	page->state = state;
}

void onsoc_dram_write_back(struct page *dram)
{
	onsoc_write_back(page_address(dram), PFN_PHYS(page_to_pfn(dram)), PAGE_SIZE);
}

void onsoc_wipe_and_free(struct page *dram)
{
	memzero_explicit(page_address(dram), PAGE_SIZE);
	onsoc_dram_write_back(dram);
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
	page->lease_length = 0;
	page->expected_writes = 0;
}
