/* SPDX-License-Identifier: GPL-2.0-only */
/* Protected mappings, as the kernel's memory manager sees them. mmap_lock is held. */
#ifndef ONSOC_PAGER_MAPPING_H
#define ONSOC_PAGER_MAPPING_H

#include "view.h"

/* @options may be NULL, as for onsoc_region_create(). */
int onsoc_mapping_create(struct vm_area_struct *vma, const struct onsoc_options *options);

/* NULL unless @vma is a protected mapping with its pages. */
struct onsoc_region *onsoc_mapping_region(const struct vm_area_struct *vma);

/* The current process's protected mapping with those bounds, or NULL. */
struct vm_area_struct *onsoc_mapping_exactly(unsigned long start, unsigned long end);

/* Gives a new mapping what it keeps of the one that it replaces. -EINVAL if it is not new. */
int onsoc_mapping_inherit(unsigned long start, unsigned long end, vm_flags_t fork_flags,
			  const struct onsoc_origin *origin);

/* Frees some pages of a protected mapping, which read as zeros afterwards. */
void onsoc_mapping_discard(struct vm_area_struct *vma, unsigned long start, unsigned long end);

#endif /* ONSOC_PAGER_MAPPING_H */
