/* SPDX-License-Identifier: GPL-2.0-only */
/* Protected mappings, as the kernel's memory manager sees them. */
#ifndef ONSOC_PAGER_MAPPING_H
#define ONSOC_PAGER_MAPPING_H

#include "view.h"

/* @options may be NULL, as for onsoc_region_create(). */
int onsoc_mapping_create(struct vm_area_struct *vma, const struct onsoc_options *options);

/* NULL unless @vma is a protected mapping with its pages. */
struct onsoc_region *onsoc_mapping_region(const struct vm_area_struct *vma);

/* See ONSOC_IOC_DISCARD and ONSOC_IOC_PROTECTION. */
int onsoc_mapping_discard(unsigned long start, unsigned long end);
int onsoc_mapping_protection(unsigned long address);

#endif /* ONSOC_PAGER_MAPPING_H */
