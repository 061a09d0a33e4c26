/* SPDX-License-Identifier: GPL-2.0-only */
/* Plaintext on its way from ordinary memory into the pager. */
#ifndef ONSOC_PAGER_COPIES_H
#define ONSOC_PAGER_COPIES_H

#include <linux/xarray.h>

#include "view.h"

struct onsoc_copies {
	/* Each page that is not all zeros, by its index in what was copied. */
	struct xarray pages;
};

/* Waits while the pager is paused, and holds off the next pause. Fails with -EINTR. */
int onsoc_copies_begin(struct onsoc_copies *copies);
/* Wipes and frees what was not installed. */
void onsoc_copies_end(struct onsoc_copies *copies);

/* Copies the current process's memory. It faults, so mmap_lock is not held. */
int onsoc_copies_read(struct onsoc_copies *copies, unsigned long start, unsigned long end);

/*
 * Replaces a part of a protected mapping with the copies, and zeros between them.
 * For want of memory it changes nothing. mmap_lock is held for writing.
 */
int onsoc_copies_install(struct onsoc_copies *copies, struct vm_area_struct *vma,
			 unsigned long start, unsigned long end);

#endif /* ONSOC_PAGER_COPIES_H */
