/* SPDX-License-Identifier: GPL-2.0-only */
/* The pages that are in frames. The pager's mutex is held. */
#ifndef ONSOC_PAGER_WINDOW_H
#define ONSOC_PAGER_WINDOW_H

#include "frames.h"
#include "region.h"

/*
 * Brings a page into a frame, for the current task to map. Fails as sealing and
 * opening do, or with -EAGAIN while another task needs every frame that could go.
 */
struct onsoc_frame *onsoc_window_fetch(struct onsoc_region *region, unsigned long index,
				       bool write);

/* Returns a zeroed frame that is in no list, evicting a page if none is free. */
struct onsoc_frame *onsoc_window_give_up_frame(void);

/* Seals a frame's page if it is dirty. Nothing maps the frame. */
int onsoc_window_clean(struct onsoc_frame *frame);

/* Frees a frame that nothing maps, whatever was written to it. */
void onsoc_window_drop(struct onsoc_frame *frame);

/* Evicts every page; without @all, only those that have no need of a frame while unlocked. */
int onsoc_window_empty(bool all);

#endif /* ONSOC_PAGER_WINDOW_H */
