/* SPDX-License-Identifier: GPL-2.0-only */
/* Makes, copies and frees regions. These take the exclusive lock, inside mmap_lock. */
#ifndef ONSOC_PAGER_LIFETIME_H
#define ONSOC_PAGER_LIFETIME_H

#include "region.h"

/* With the process's default options if @options is NULL. Returns NULL for want of memory. */
struct onsoc_region *onsoc_region_create(struct vm_area_struct *vma,
					 const struct onsoc_options *options);
/* For a child's @mm: a copy of some pages of @parent, which are not mapped. */
struct onsoc_region *onsoc_region_fork(struct onsoc_region *parent, struct mm_struct *mm,
				       unsigned long first, unsigned long count);
void onsoc_region_destroy(struct onsoc_region *region);

/* Gives the plaintext in @dram to a reserved page that has no DRAM. Only sealing it can fail. */
int onsoc_region_install(struct onsoc_region *region, unsigned long index, struct page *dram);
/* Frees pages that are not mapped, and cannot fault. They read as zeros afterwards. */
void onsoc_region_discard(struct onsoc_region *region, unsigned long first, unsigned long count);

#endif /* ONSOC_PAGER_LIFETIME_H */
