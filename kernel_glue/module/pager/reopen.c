// SPDX-License-Identifier: GPL-2.0-only

#include <linux/mm.h>
#include <linux/workqueue.h>

#include "reopen.h"
#include "state.h"

static LIST_HEAD(queue);

/*
 * One page at a time, so that the next lock does not wait. False once all is done.
 * No other sharer of the lock uses the queue.
 */
static bool open_next(void)
{
	struct onsoc_page *page = NULL;
	struct onsoc_region *region;

	guard(rwsem_read)(&onsoc_pager.lock);
	region = list_first_entry_or_null(&queue, struct onsoc_region, reopening);
	if (!region)
		return false;
	if (!onsoc_region_needs_frames(region) && onsoc_cipher_has_key())
		page = onsoc_tree_next(&region->tree, &region->next_to_open, region->pages);
	if (!page) {
		list_del_init(&region->reopening);
		return true;
	}
	guard(onsoc_page)(page);
	/* A page that cannot be opened stays sealed, and its fault reports the error. */
	if (page->state == ONSOC_PAGE_SEALED && !page->frame)
		onsoc_region_open(region, region->next_to_open, page_address(page->dram));
	region->next_to_open++;
	return true;
}

static void open_all(struct work_struct *work)
{
	while (open_next())
		cond_resched();
}

static DECLARE_WORK(work, open_all);

void onsoc_reopen(struct onsoc_region *region)
{
	onsoc_pager_assert_exclusive();
	region->next_to_open = 0;
	list_move_tail(&region->reopening, &queue);
	queue_work(system_long_wq, &work);
}

void onsoc_reopen_exit(void)
{
	cancel_work_sync(&work);
}
