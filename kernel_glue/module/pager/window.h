/* SPDX-License-Identifier: GPL-2.0-only */
/* Moves pages into frames and out of them. */
#ifndef ONSOC_PAGER_WINDOW_H
#define ONSOC_PAGER_WINDOW_H

#include "frames.h"
#include "region.h"

/* The most frames that a process can have. */
unsigned int onsoc_window_size(const struct onsoc_process *process);

/*
 * Brings a locked page into a frame, for the current task to map. Fails as sealing and
 * opening do, or with -EAGAIN while other tasks need every frame that could go.
 * A page that is only read @ahead takes no frame whose lease still runs, and gives
 * -EEXIST if it has one.
 */
struct onsoc_frame *onsoc_window_fetch(struct onsoc_region *region, unsigned long index, bool ahead);

/* The rest need the exclusive lock. */

/* Returns a zeroed frame, evicting a page if none is free. */
struct onsoc_frame *onsoc_window_give_up_frame(void);

/* Seals a frame's page if it is dirty. Nothing maps the frame. */
int onsoc_window_clean(struct onsoc_frame *frame);

/* Frees a frame that nothing maps, whatever was written to it. */
void onsoc_window_drop(struct onsoc_frame *frame);

/* Evicts every page; without @all, only those that have no need of a frame while unlocked. */
int onsoc_window_empty(bool all);

#endif /* ONSOC_PAGER_WINDOW_H */
