/* SPDX-License-Identifier: GPL-2.0-only */
/* The pages of on-chip memory, from all pools. */
#ifndef ONSOC_PAGER_FRAMES_H
#define ONSOC_PAGER_FRAMES_H

#include <linux/list.h>
#include <linux/rbtree.h>

#include "pool.h"

struct onsoc_frame {
	struct onsoc_pool_page page;
	/* In the free list. */
	struct list_head node;

	/* The rest are for a frame in the window, under the lock of the page that it holds. */
	struct onsoc_page *holds;
	struct onsoc_region *region;
	unsigned long index;
	bool dirty;

	/* Under the window's lock. */
	struct rb_node lease;
	u64 lease_end, used_in_turn;
	/* Under both locks, so either will do to read it. */
	bool on_notice;
};

int onsoc_frames_init(void);
void onsoc_frames_exit(void);

/* Fixed at load. 0 if there are fewer frames than one instruction can need. */
unsigned int onsoc_frames_total(void);
unsigned int onsoc_frames_free(void);

/* A frame full of zeros, or NULL. The window's lock is held. */
struct onsoc_frame *onsoc_frame_take(void);
/* Nothing maps the frame, and it has no lease. */
void onsoc_frame_wipe(struct onsoc_frame *frame);
/* Wipes it, and frees it. */
void onsoc_frame_release(struct onsoc_frame *frame);
/* Wipes the free frames again, since memory that has lost power may hold anything. */
void onsoc_frames_wipe_free(void);

/* Numbers count from 1. */
u16 onsoc_frame_number(const struct onsoc_frame *frame);
struct onsoc_frame *onsoc_frame_numbered(u16 number);

#endif /* ONSOC_PAGER_FRAMES_H */
