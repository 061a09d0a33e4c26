/* SPDX-License-Identifier: GPL-2.0-only */
/* The private data of a VMA. Splitting or moving one gives its region another view. */
#ifndef ONSOC_PAGER_VIEW_H
#define ONSOC_PAGER_VIEW_H

#include <linux/mm.h>

#include "region.h"

/* What fork does with a VMA. These flags outlast adoption and mremap(). */
#define ONSOC_FORK_FLAGS (VM_DONTCOPY | VM_WIPEONFORK | VM_DROPPABLE)

struct onsoc_view {
	struct list_head node;
	struct vm_area_struct *vma;
	/* NULL if fork could not copy it. */
	struct onsoc_region *region;
};

/* The index in its region of the page at @address. */
static inline unsigned long onsoc_view_index(const struct onsoc_view *view, unsigned long address)
{
	return view->vma->vm_pgoff - view->region->base + PHYS_PFN(address - view->vma->vm_start);
}

#endif /* ONSOC_PAGER_VIEW_H */
