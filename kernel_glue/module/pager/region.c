// SPDX-License-Identifier: GPL-2.0-only
/* Makes, copies and frees regions. */

#include <linux/mm.h>
#include <linux/slab.h>

#include "master.h"
#include "pager.h"
#include "process.h"
#include "region.h"
#include "window.h"

bool onsoc_region_needs_frames(const struct onsoc_region *region)
{
	return region->always || READ_ONCE(onsoc_pager.locked);
}

void onsoc_region_unmap(struct onsoc_region *region, unsigned long first, unsigned long count)
{
	unmap_mapping_range(region->mapping, (loff_t)(region->base + first) << PAGE_SHIFT,
			    (loff_t)count << PAGE_SHIFT, true);
}

int onsoc_region_seal_in_place(struct onsoc_region *region, unsigned long index)
{
	struct onsoc_page *page = onsoc_tree_page(&region->tree, index);

	return onsoc_page_seal(region, index, page_address(page->dram));
}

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

int onsoc_regions_need_key(void)
{
	struct onsoc_region *region;
	int err;

	if (onsoc_cipher_has_key())
		return 0;
	err = onsoc_cipher_new_key();
	if (err)
		return err;
	onsoc_trees_reset();
	list_for_each_entry(region, &onsoc_pager.regions, node)
		mark_lost(region);
	return 0;
}

/* The kernel counts no page of a PFN mapping, and the OOM killer goes by this count. */
static void charge(struct onsoc_region *region, long pages)
{
	percpu_counter_add(&region->process->mm->rss_stat[MM_ANONPAGES], pages);
	atomic_long_add(pages, &onsoc_pager.pages);
}

struct onsoc_page *onsoc_region_reserve(struct onsoc_region *region, unsigned long index, gfp_t gfp)
{
	struct onsoc_page *page = onsoc_tree_reserve(&region->tree, index, gfp);
	struct page *dram;

	if (!page || READ_ONCE(page->dram))
		return page;
	/* Not high memory: another CPU may have to do the sealing. */
	dram = alloc_page(gfp | __GFP_ZERO);
	if (!dram)
		return NULL;
	if (cmpxchg(&page->dram, NULL, dram))
		__free_page(dram);
	else
		charge(region, 1);
	return page;
}

int onsoc_region_install(struct onsoc_region *region, unsigned long index, struct page *dram)
{
	struct onsoc_page *page = onsoc_tree_reserve(&region->tree, index, GFP_KERNEL_ACCOUNT);

	if (!page || cmpxchg(&page->dram, NULL, dram)) {
		onsoc_wipe_and_free(dram);
		return page ? -EBUSY : -ENOMEM;
	}
	charge(region, 1);

	guard(mutex)(&onsoc_pager.mutex);
	onsoc_page_set_state(page, ONSOC_PAGE_PLAIN);
	if (!onsoc_region_needs_frames(region))
		return 0;
	return onsoc_regions_need_key() ?: onsoc_region_seal_in_place(region, index);
}

void onsoc_region_discard(struct onsoc_region *region, unsigned long first, unsigned long count)
{
	struct onsoc_page *page;
	unsigned long index;

	guard(mutex)(&onsoc_pager.mutex);
	onsoc_for_each_page(page, region, index, first, count) {
		if (page->frame)
			onsoc_window_drop(onsoc_frame_numbered(page->frame));
		onsoc_page_free(page);
		charge(region, -1);
	}
}

/* The region is in no list yet. */
static struct onsoc_region *allocate(struct mm_struct *mm)
{
	struct onsoc_region *region = kzalloc(sizeof(*region), GFP_KERNEL_ACCOUNT);

	if (!region)
		return NULL;
	region->process = onsoc_process_get(mm);
	if (!region->process) {
		kfree(region);
		return NULL;
	}
	region->tree.branch = -1;
	INIT_LIST_HEAD(&region->node);
	INIT_LIST_HEAD(&region->views);
	atomic_long_add(sizeof(*region), &onsoc_pager.metadata_bytes);
	return region;
}

static int create_tree(struct onsoc_region *region, const struct onsoc_tree *parent)
{
	return onsoc_tree_create(&region->tree, region->pages,
				 region->integrity == ONSOC_INTEGRITY_TREE, parent);
}

void onsoc_region_destroy(struct onsoc_region *region)
{
	onsoc_region_discard(region, 0, region->pages);
	scoped_guard(mutex, &onsoc_pager.mutex) {
		list_del(&region->node);
		onsoc_master_retain(!list_empty(&onsoc_pager.regions));
	}
	onsoc_tree_destroy(&region->tree);
	onsoc_process_put(region->process);
	atomic_long_sub(sizeof(*region), &onsoc_pager.metadata_bytes);
	kfree(region);
}

static void apply_options(struct onsoc_region *region, const struct onsoc_options *options)
{
	struct onsoc_process *process = region->process;

	options = options ?: &process->defaults;
	region->always = (options->flags | process->defaults.flags) & ONSOC_OPTION_ALWAYS;
	region->integrity = options->integrity ?: onsoc_best_integrity();

	guard(mutex)(&onsoc_pager.mutex);
	if (options->frames)
		process->most_frames = options->frames;
	if (options->flags & ONSOC_OPTION_PROCESS)
		process->defaults = *options;
}

struct onsoc_region *onsoc_region_create(struct vm_area_struct *vma,
					 const struct onsoc_options *options)
{
	static pgoff_t next_base;
	struct onsoc_region *region = allocate(vma->vm_mm);

	if (!region)
		return NULL;
	region->pages = vma_pages(vma);
	region->mapping = vma->vm_file->f_mapping;
	apply_options(region, options);
	if (create_tree(region, NULL)) {
		onsoc_region_destroy(region);
		return NULL;
	}

	guard(mutex)(&onsoc_pager.mutex);
	if (next_base > (MAX_LFS_FILESIZE >> PAGE_SHIFT) - region->pages)
		next_base = 0;
	region->base = next_base;
	next_base += region->pages;
	list_add(&region->node, &onsoc_pager.regions);
	onsoc_master_retain(true);
	return region;
}

/* Sealed pages are copied as they are, since the child has the same mapping ID. */
static int copy_pages(struct onsoc_region *region, struct onsoc_region *parent,
		      unsigned long first, unsigned long count)
{
	struct onsoc_page *page, *copy;
	unsigned long index;
	int err = 0;

	guard(mutex)(&onsoc_pager.mutex);
	onsoc_for_each_page(page, parent, index, first, count) {
		err = page->frame ? onsoc_window_clean(onsoc_frame_numbered(page->frame)) : 0;
		if (err)
			return err;
		copy = onsoc_tree_page(&region->tree, index);
		copy_page(page_address(copy->dram), page_address(page->dram));
		memcpy(copy->tag, page->tag, sizeof(copy->tag));
		onsoc_page_set_state(copy, page->state);
	}
	region->process->most_frames = parent->process->most_frames;
	region->process->defaults = parent->process->defaults;
	list_add(&region->node, &onsoc_pager.regions);
	err = onsoc_tree_copy_counters(&region->tree, &parent->tree);
	/* A lost key does not fail the fork: plain pages survive, and sealed ones give SIGBUS. */
	return err == -ENOKEY ? 0 : err;
}

static int reserve_same_pages(struct onsoc_region *region, const struct onsoc_region *parent,
			 unsigned long first, unsigned long count)
{
	struct onsoc_page *page;
	unsigned long index;

	onsoc_for_each_page(page, parent, index, first, count) {
		if (!onsoc_region_reserve(region, index, GFP_KERNEL_ACCOUNT) ||
		    fatal_signal_pending(current))
			return -ENOMEM;
	}
	return 0;
}

struct onsoc_region *onsoc_region_fork(struct onsoc_region *parent, struct mm_struct *mm,
				       unsigned long first, unsigned long count)
{
	struct onsoc_region *region = allocate(mm);

	if (!region)
		return NULL;
	region->pages = parent->pages;
	region->mapping = parent->mapping;
	region->base = parent->base;
	region->integrity = parent->integrity;
	region->always = parent->always;
	if (create_tree(region, &parent->tree) || reserve_same_pages(region, parent, first, count) ||
	    copy_pages(region, parent, first, count)) {
		onsoc_region_destroy(region);
		return NULL;
	}
	return region;
}
