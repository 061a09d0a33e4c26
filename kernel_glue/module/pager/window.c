// SPDX-License-Identifier: GPL-2.0-only
/*
 * Chooses which pages have frames, by the clock algorithm. A frame's reference
 * bit is whether it is mapped: unmapping it costs far less than sealing it.
 */

#include <linux/err.h>

#include "state.h"
#include "turn.h"
#include "window.h"

/* The clock's hand is at the front. */
static LIST_HEAD(resident);

static struct onsoc_page *page_in(const struct onsoc_frame *frame)
{
	return onsoc_tree_page(&frame->region->tree, frame->index);
}

static void unmap(struct onsoc_frame *frame)
{
	if (frame->mapped)
		onsoc_region_unmap(frame->region, frame->index, 1);
	frame->mapped = false;
}

int onsoc_window_clean(struct onsoc_frame *frame)
{
	int err;

	onsoc_pager_assert_held();
	if (!frame->dirty)
		return 0;
	err = onsoc_region_seal(frame->region, frame->index, frame->page.memory);
	if (!err)
		frame->dirty = false;
	return err;
}

void onsoc_window_drop(struct onsoc_frame *frame)
{
	onsoc_pager_assert_held();
	page_in(frame)->frame = 0;
	frame->region->process->frames--;
	list_del(&frame->node);
	onsoc_frame_release(frame);
}

static int evict(struct onsoc_frame *frame)
{
	int err;

	unmap(frame);
	err = onsoc_window_clean(frame);
	if (!err)
		onsoc_window_drop(frame);
	return err;
}

static struct onsoc_frame *first_candidate(const struct onsoc_process *owner)
{
	struct onsoc_frame *frame;

	list_for_each_entry(frame, &resident, node) {
		if ((!owner || frame->region->process == owner) && !onsoc_turn_protects(frame))
			return frame;
	}
	return NULL;
}

/* Evicts a page of @owner's, or anyone's if that is NULL. */
static int evict_one(const struct onsoc_process *owner)
{
	struct onsoc_frame *frame;

	while ((frame = first_candidate(owner)) && frame->mapped) {
		unmap(frame);
		list_move_tail(&frame->node, &resident);
	}
	return frame ? evict(frame) : -EAGAIN;
}

struct onsoc_frame *onsoc_window_give_up_frame(void)
{
	int err = onsoc_frames_free() ? 0 : evict_one(NULL);

	return err ? ERR_PTR(err) : onsoc_frame_take();
}

static struct onsoc_frame *load(struct onsoc_region *region, unsigned long index,
				struct onsoc_page *page)
{
	struct onsoc_process *process = region->process;
	struct onsoc_frame *frame;
	int err = 0;

	/* A lock that failed half way leaves plain pages. */
	if (page->state == ONSOC_PAGE_PLAIN)
		err = onsoc_region_seal_in_place(region, index);
	while (!err && process->most_frames && process->frames >= process->most_frames)
		err = evict_one(process);
	frame = err ? ERR_PTR(err) : onsoc_window_give_up_frame();
	if (IS_ERR(frame))
		return frame;

	if (page->state == ONSOC_PAGE_SEALED)
		err = onsoc_region_open(region, index, frame->page.memory);
	if (err) {
		onsoc_frame_release(frame);
		return ERR_PTR(err);
	}
	frame->region = region;
	frame->index = index;
	frame->used_in_turn = 0;
	frame->dirty = false;
	page->frame = onsoc_frame_number(frame);
	process->frames++;
	return frame;
}

struct onsoc_frame *onsoc_window_fetch(struct onsoc_region *region, unsigned long index, bool write)
{
	struct onsoc_page *page = onsoc_tree_page(&region->tree, index);
	struct onsoc_frame *frame;

	onsoc_pager_assert_held();
	onsoc_turn_ask();
	frame = page->frame ? onsoc_frame_numbered(page->frame) : load(region, index, page);
	if (IS_ERR(frame))
		return frame;
	list_move_tail(&frame->node, &resident);
	frame->mapped = true;
	frame->dirty |= write;
	onsoc_turn_note_use(frame);
	return frame;
}

int onsoc_window_empty(bool all)
{
	struct onsoc_frame *frame, *next;
	int err = 0;

	onsoc_pager_assert_held();
	list_for_each_entry_safe(frame, next, &resident, node) {
		if (all || !frame->region->always)
			err = err ?: evict(frame);
	}
	return err;
}
