// SPDX-License-Identifier: GPL-2.0-only

#include <linux/mm.h>

#include "arch.h"
#include "page.h"
#include "state.h"

void onsoc_page_set_state(struct onsoc_page *page, enum onsoc_page_state state)
{
	onsoc_pager_assert_held();
	onsoc_pager.plain_pages += (state == ONSOC_PAGE_PLAIN) - (page->state == ONSOC_PAGE_PLAIN);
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
}
