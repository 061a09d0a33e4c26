/* SPDX-License-Identifier: GPL-2.0-only */
/* Maps a page: its own DRAM while unlocked, and otherwise a frame. */
#ifndef ONSOC_PAGER_MAP_H
#define ONSOC_PAGER_MAP_H

#include "view.h"

/*
 * The page has its DRAM, and the address its page table. After a run of faults on
 * consecutive pages, it maps some more. Fails as sealing and opening do, or with:
 *
 * -EAGAIN	the frames are kept for another task (turn.h)
 * -EBUSY	locked with no frames, or the master key is sealed
 */
int onsoc_map(struct vm_fault *vmf, struct onsoc_region *region, unsigned long index);

#endif /* ONSOC_PAGER_MAP_H */
