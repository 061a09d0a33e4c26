/* SPDX-License-Identifier: GPL-2.0-only */
/* The pages behind one mmap() in one process. */
#ifndef ONSOC_PAGER_REGION_H
#define ONSOC_PAGER_REGION_H

#include <linux/fs.h>

#include "tree.h"

struct onsoc_region {
	struct list_head node;
	struct onsoc_process *process;
	struct onsoc_tree tree;
	unsigned long pages;

	/* Its offset in the device. Regions that overlap there only cost each other faults. */
	struct address_space *mapping;
	pgoff_t base;
	/* Its VMAs, as mapping.c's struct onsoc_view. Under mmap_lock. */
	struct list_head views;

	enum onsoc_integrity integrity;
	/* ONSOC_OPTION_ALWAYS: it uses frames while unlocked too. */
	bool always;
};

#define onsoc_for_each_page(page, region, index, first, count)				\
	for ((index) = (first);								\
	     ((page) = onsoc_tree_next(&(region)->tree, &(index), (first) + (count)));	\
	     (index)++, cond_resched())

/* These take the pager's mutex. The caller has the process's mmap_lock. */

/* With the process's default options if @options is NULL. Returns NULL for want of memory. */
struct onsoc_region *onsoc_region_create(struct vm_area_struct *vma,
					 const struct onsoc_options *options);
/* For a child's @mm: a copy of some pages of @parent, which are not mapped. */
struct onsoc_region *onsoc_region_fork(struct onsoc_region *parent, struct mm_struct *mm,
				       unsigned long first, unsigned long count);
void onsoc_region_destroy(struct onsoc_region *region);

/* Gives a page its DRAM, and charges the process. Returns NULL for want of memory. */
struct onsoc_page *onsoc_region_reserve(struct onsoc_region *region, unsigned long index,
					gfp_t gfp);
/* Gives the plaintext in @dram to a page that has no DRAM yet. Frees @dram on failure. */
int onsoc_region_install(struct onsoc_region *region, unsigned long index, struct page *dram);
/* Frees pages that are not mapped, and cannot fault. They read as zeros afterwards. */
void onsoc_region_discard(struct onsoc_region *region, unsigned long first, unsigned long count);

/* Whether its plaintext may be in frames only. Without the mutex, only a hint. */
bool onsoc_region_needs_frames(const struct onsoc_region *region);

/* The rest need the mutex. */

void onsoc_region_unmap(struct onsoc_region *region, unsigned long first, unsigned long count);
int onsoc_region_seal_in_place(struct onsoc_region *region, unsigned long index);

/* Makes a key if there is none. Whatever was under an earlier one is marked as lost. */
int onsoc_regions_need_key(void);

#endif /* ONSOC_PAGER_REGION_H */
