/* SPDX-License-Identifier: GPL-2.0-only */
/* The pages of on-chip memory, from all pools. The pager's mutex is held. */
#ifndef ONSOC_PAGER_FRAMES_H
#define ONSOC_PAGER_FRAMES_H

#include <linux/list.h>

#include "pool.h"

struct onsoc_frame {
	struct onsoc_pool_page page;
	/* In the free list, the window, or a pin. */
	struct list_head node;

	/* Only window.c and turn.c use these. */
	struct onsoc_region *region;
	unsigned long index;
	u64 used_in_turn;
	bool mapped, dirty;
};

int onsoc_frames_init(void);
void onsoc_frames_exit(void);

/* Fixed at load. 0 if there are fewer frames than one instruction can need. */
unsigned int onsoc_frames_total(void);
unsigned int onsoc_frames_free(void);

/* A frame full of zeros, or NULL. */
struct onsoc_frame *onsoc_frame_take(void);
/* Wipes a frame that nothing maps and that is in no list, and frees it. */
void onsoc_frame_release(struct onsoc_frame *frame);
/* Wipes the free frames again, since memory that has lost power may hold anything. */
void onsoc_frames_wipe_free(void);

/* Numbers count from 1. */
u32 onsoc_frame_number(const struct onsoc_frame *frame);
struct onsoc_frame *onsoc_frame_numbered(u32 number);

#endif /* ONSOC_PAGER_FRAMES_H */
