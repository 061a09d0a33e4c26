// SPDX-License-Identifier: GPL-2.0-only

#include <linux/file.h>
#include <linux/mm.h>
#include <linux/slab.h>

#include "counters.h"
#include "lifetime.h"
#include "rekey.h"
#include "reopen.h"
#include "state.h"
#include "trunk.h"
#include "window.h"

int onsoc_region_install(struct onsoc_region *region, unsigned long index, struct page *dram)
{
	struct onsoc_page *page = onsoc_tree_page(&region->tree, index);
	int err;

	mmap_assert_write_locked(region->process->mm);
	guard(rwsem_write)(&onsoc_pager.lock);
	page->dram = dram;
	onsoc_region_charge(region, 1);
	onsoc_page_set_state(page, ONSOC_PAGE_PLAIN);
	if (!onsoc_region_needs_frames(region))
		return 0;
	err = onsoc_need_key() ?: onsoc_region_seal_in_place(region, index);
	/* onsoc_pager_unpause() seals it when the master key is back. */
	return err == -EKEYEXPIRED ? 0 : err;
}

void onsoc_region_discard(struct onsoc_region *region, unsigned long first, unsigned long count)
{
	struct onsoc_page *page;
	unsigned long index;

	mmap_assert_locked(region->process->mm);
	guard(rwsem_write)(&onsoc_pager.lock);
	onsoc_for_each_page(page, region, index, first, count) {
		if (page->frame)
			onsoc_window_drop(onsoc_frame_numbered(page->frame));
		onsoc_page_free(page);
		onsoc_region_charge(region, -1);
	}
}

/* The region is in no list yet. */
static struct onsoc_region *allocate(struct mm_struct *mm)
{
	struct onsoc_region *region = kzalloc(sizeof(*region), GFP_KERNEL_ACCOUNT);

	mmap_assert_write_locked(mm);
	if (!region)
		return NULL;
	region->process = onsoc_process_get(mm);
	if (!region->process) {
		kfree(region);
		return NULL;
	}
	INIT_LIST_HEAD(&region->node);
	INIT_LIST_HEAD(&region->views);
	INIT_LIST_HEAD(&region->reopening);
	atomic_long_add(sizeof(*region), &onsoc_pager.metadata_bytes);
	return region;
}

static int create_tree(struct onsoc_region *region, const struct onsoc_tree *parent)
{
	int err = onsoc_tree_create(&region->tree, region->pages, parent);

	if (err || region->integrity != ONSOC_INTEGRITY_TREE)
		return err;
	return onsoc_trunk_attach(&region->tree);
}

void onsoc_region_destroy(struct onsoc_region *region)
{
	onsoc_region_discard(region, 0, region->pages);
	scoped_guard(rwsem_write, &onsoc_pager.lock) {
		list_del(&region->node);
		list_del(&region->reopening);
		onsoc_counters_forget(&region->tree);
	}
	onsoc_trunk_detach(&region->tree);
	onsoc_tree_destroy(&region->tree);
	if (region->origin.file)
		fput(region->origin.file);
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

	guard(rwsem_write)(&onsoc_pager.lock);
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

	guard(rwsem_write)(&onsoc_pager.lock);
	if (next_base > (MAX_LFS_FILESIZE >> PAGE_SHIFT) - region->pages)
		next_base = 0;
	region->base = next_base;
	next_base += region->pages;
	list_add(&region->node, &onsoc_pager.regions);
	return region;
}

/* Sealed pages are copied as they are, since the child has the same mapping ID. */
static int copy_pages(struct onsoc_region *region, struct onsoc_region *parent,
		      unsigned long first, unsigned long count)
{
	struct onsoc_page *page, *copy;
	unsigned long index;
	int err = 0;

	onsoc_pager_assert_exclusive();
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
	if (!list_empty(&parent->reopening))
		onsoc_reopen(region);
	err = onsoc_counters_copy(&region->tree, &parent->tree);
	/* A lost key does not fail the fork: plain pages survive, and sealed ones give SIGBUS. */
	return err == -ENOKEY || err == -EKEYEXPIRED ? 0 : err;
}

static int copy_contents(struct onsoc_region *region, struct onsoc_region *parent,
			 unsigned long first, unsigned long count)
{
	int err;

	/* A new branch of the trunk needs the key. Nothing else does while paused. */
	if (region->integrity != ONSOC_INTEGRITY_TREE)
		down_write(&onsoc_pager.lock);
	else if (onsoc_pager_lock_unpaused())
		return -EINTR;
	err = copy_pages(region, parent, first, count);
	up_write(&onsoc_pager.lock);
	return err;
}

static int reserve_same_pages(struct onsoc_region *region, const struct onsoc_region *parent,
			      unsigned long first, unsigned long count)
{
	struct onsoc_page *page;
	unsigned long index;

	/* A node that has a counter, but was not copied, would look tampered with. */
	if (onsoc_tree_mirror(&region->tree, &parent->tree, first, count))
		return -ENOMEM;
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

	mmap_assert_write_locked(parent->process->mm);
	if (!region)
		return NULL;
	region->pages = parent->pages;
	region->mapping = parent->mapping;
	region->base = parent->base;
	region->integrity = parent->integrity;
	region->always = parent->always;
	onsoc_region_set_origin(region, &parent->origin);
	if (create_tree(region, &parent->tree) || reserve_same_pages(region, parent, first, count) ||
	    copy_contents(region, parent, first, count)) {
		onsoc_region_destroy(region);
		return NULL;
	}
	return region;
}
