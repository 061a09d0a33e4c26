/* SPDX-License-Identifier: GPL-2.0-only */
/* The pages behind one mmap() in one process. */
#ifndef ONSOC_PAGER_REGION_H
#define ONSOC_PAGER_REGION_H

#include <linux/fs.h>

#include "process.h"
#include "tree.h"

/* A region's first @pages pages were adopted from @file, whose reference it holds. */
struct onsoc_origin {
	struct file *file;
	pgoff_t offset;
	unsigned long pages;
};

struct onsoc_region {
	struct list_head node;
	struct onsoc_process *process;
	struct onsoc_tree tree;
	unsigned long pages;

	/* Its offset in the device. Regions that overlap there only cost each other faults. */
	struct address_space *mapping;
	pgoff_t base;
	/* Its VMAs, as struct onsoc_view. Under mmap_lock. */
	struct list_head views;
	/* Under mmap_lock too. */
	struct onsoc_origin origin;

	/* In reopen.c's queue, or empty; and the first page that it has not looked at. */
	struct list_head reopening;
	unsigned long next_to_open;

	/* A hint for read-ahead: the page after the last run of faults, and that run's length. */
	unsigned long run_end;
	unsigned int run_length;

	enum onsoc_integrity integrity;
	/* ONSOC_OPTION_ALWAYS: it uses frames while unlocked too. */
	bool always;
};

#define onsoc_for_each_page(page, region, index, first, count)				\
	for ((index) = (first);								\
	     ((page) = onsoc_tree_next(&(region)->tree, &(index), (first) + (count)));	\
	     (index)++, cond_resched())

/* Takes a reference of its own. The region has no origin yet. */
void onsoc_region_set_origin(struct onsoc_region *region, const struct onsoc_origin *origin);

/* Counts pages of DRAM, or fewer if negative, in the process's resident size. */
void onsoc_region_charge(struct onsoc_region *region, long pages);
/* Gives a page its DRAM, under mmap_lock. Returns NULL for want of memory. */
struct onsoc_page *onsoc_region_reserve(struct onsoc_region *region, unsigned long index,
					gfp_t gfp);

/* Whether its plaintext may be in frames only. Without the pager's lock, only a hint. */
bool onsoc_region_needs_frames(const struct onsoc_region *region);

/* The rest need the pages' locks, or the exclusive one. */

void onsoc_region_unmap(struct onsoc_region *region, unsigned long first, unsigned long count);

/* Encrypts @plain, which is the page's frame or its own DRAM, under a fresh counter. */
int onsoc_region_seal(struct onsoc_region *region, unsigned long index, const void *plain);
int onsoc_region_seal_in_place(struct onsoc_region *region, unsigned long index);

/*
 * Decrypts into @plain, likewise. Fails with -EBADMSG if the page was tampered
 * with, and then leaves its DRAM as it found it.
 */
int onsoc_region_open(struct onsoc_region *region, unsigned long index, void *plain);

#endif /* ONSOC_PAGER_REGION_H */
