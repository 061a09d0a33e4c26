// SPDX-License-Identifier: GPL-2.0-only
/* The helpers work under the caller's exclusive lock, which keeps the regions as they are. */

#include <linux/mutex.h>
#include <linux/workqueue.h>

#include "region.h"
#include "sealers.h"

/* Fewer pages do not repay waking a CPU. */
#define PAGES_PER_HELPER 16

static struct workqueue_struct *workqueue;
static DEFINE_PER_CPU(struct work_struct, helpers);

/* The next page to look at. One at a time keeps all CPUs in the same leaf of counters. */
static struct {
	struct onsoc_region *region;
	unsigned long index;
	int err;
} cursor;
static DEFINE_MUTEX(cursor_lock);

static struct onsoc_page *next_plain_page(struct onsoc_region **region, unsigned long *index)
{
	struct onsoc_page *page;

	guard(mutex)(&cursor_lock);
	if (READ_ONCE(cursor.err))
		return NULL;
	list_for_each_entry_from(cursor.region, &onsoc_pager.regions, node) {
		onsoc_for_each_page(page, cursor.region, *index, cursor.index,
				    cursor.region->pages - cursor.index) {
			if (page->state == ONSOC_PAGE_PLAIN) {
				*region = cursor.region;
				cursor.index = *index + 1;
				return page;
			}
		}
		cursor.index = 0;
	}
	return NULL;
}

static void seal_pages(struct work_struct *work)
{
	struct onsoc_region *region;
	struct onsoc_page *page;
	unsigned long index;

	while ((page = next_plain_page(&region, &index))) {
		int err;

		scoped_guard(onsoc_page, page)
			err = onsoc_region_seal_in_place(region, index);
		if (err)
			WRITE_ONCE(cursor.err, err);
		cond_resched();
	}
}

int onsoc_seal_regions(void)
{
	long wanted = atomic_long_read(&onsoc_pager.plain_pages) / PAGES_PER_HELPER;
	struct onsoc_region *region;
	unsigned int cpu;

	onsoc_pager_assert_exclusive();
	list_for_each_entry(region, &onsoc_pager.regions, node)
		onsoc_region_unmap(region, 0, region->pages);

	cursor.region = list_first_entry(&onsoc_pager.regions, struct onsoc_region, node);
	cursor.index = 0;
	cursor.err = 0;
	wanted = min_t(long, wanted, num_online_cpus() - 1);
	for_each_possible_cpu(cpu) {
		if (wanted-- > 0)
			queue_work(workqueue, per_cpu_ptr(&helpers, cpu));
	}
	seal_pages(NULL);
	/* Not a flush: a helper that has not started may be waiting for memory. */
	for_each_possible_cpu(cpu)
		cancel_work_sync(per_cpu_ptr(&helpers, cpu));
	return cursor.err;
}

int __init onsoc_sealers_init(void)
{
	unsigned int cpu;

	for_each_possible_cpu(cpu)
		INIT_WORK(per_cpu_ptr(&helpers, cpu), seal_pages);
	workqueue = alloc_workqueue("onsoc_lock", WQ_UNBOUND, 0);
	return workqueue ? 0 : -ENOMEM;
}

void onsoc_sealers_exit(void)
{
	destroy_workqueue(workqueue);
}
