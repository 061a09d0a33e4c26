/* SPDX-License-Identifier: GPL-2.0-only */
/* Frames that a process keeps to itself, out of the window. */
#ifndef ONSOC_PAGER_PIN_H
#define ONSOC_PAGER_PIN_H

#include <linux/mm.h>

int onsoc_pin_create(struct vm_area_struct *vma);

/* The exclusive lock is held. */
unsigned int onsoc_pinned_frames(void);

#endif /* ONSOC_PAGER_PIN_H */
