// SPDX-License-Identifier: GPL-2.0-only
/*
 * A frame that is being filled or emptied is neither free nor leased, and belongs
 * to the task that holds its page's lock. So faults run the cipher side by side.
 */

#include <linux/err.h>

#include "replacement.h"
#include "state.h"
#include "turn.h"
#include "window.h"

/* For one load. Other threads could otherwise renew leases as fast as it gives notice. */
#define MOST_NOTICES 4

unsigned int onsoc_window_size(const struct onsoc_process *process)
{
	return min_not_zero(process->most_frames, onsoc_frames_total());
}

int onsoc_window_clean(struct onsoc_frame *frame)
{
	int err;

	onsoc_page_assert_owned(frame->holds);
	if (!frame->dirty)
		return 0;
	err = onsoc_region_seal(frame->region, frame->index, frame->page.memory);
	if (!err)
		frame->dirty = false;
	return err;
}

static void withdraw(struct onsoc_frame *frame)
{
	onsoc_lease_end(frame);
	frame->region->process->frames--;
}

void onsoc_window_drop(struct onsoc_frame *frame)
{
	onsoc_pager_assert_exclusive();
	scoped_guard(spinlock, &onsoc_pager.window_lock)
		withdraw(frame);
	frame->holds->frame = 0;
	onsoc_frame_release(frame);
}

static int write_out(struct onsoc_frame *frame)
{
	onsoc_region_unmap(frame->region, frame->index, 1);
	return onsoc_window_clean(frame);
}

/* Finds a frame of @owner's, or anyone's if that is NULL, and locks its page. */
static struct onsoc_frame *choose_victim(const struct onsoc_process *owner, bool only_expired)
{
	struct onsoc_frame *frame = NULL;

	while ((frame = onsoc_lease_next(frame))) {
		if (only_expired && !onsoc_lease_has_expired(frame))
			break;
		if ((!owner || frame->region->process == owner) && !onsoc_turn_protects(frame) &&
		    onsoc_page_trylock(frame->holds))
			return frame;
	}
	return NULL;
}

/* If this fails, the victim stays in the window. */
static int evict(struct onsoc_frame *victim)
{
	struct onsoc_page *page = victim->holds;
	int err = write_out(victim);

	if (err) {
		guard(spinlock)(&onsoc_pager.window_lock);
		onsoc_lease_restore(victim);
		victim->region->process->frames++;
	} else {
		page->frame = 0;
	}
	onsoc_page_unlock(page);
	return err;
}

static void uncharge(struct onsoc_process *process)
{
	guard(spinlock)(&onsoc_pager.window_lock);
	if (process)
		process->frames--;
}

/*
 * Returns a zeroed frame, and charges it to @process unless that is NULL. Returns NULL
 * for the caller to try again.
 */
static struct onsoc_frame *claim(struct onsoc_process *process, bool ahead, bool with_notice)
{
	struct onsoc_frame *frame, *victim = NULL;
	bool spared = false;
	int excess = -1, err;

	scoped_guard(spinlock, &onsoc_pager.window_lock) {
		if (process && process->most_frames)
			excess = process->frames - onsoc_window_size(process);
		frame = excess < 0 ? onsoc_frame_take() : NULL;
		if (!frame)
			frame = victim = choose_victim(excess < 0 ? NULL : process, ahead);
		if (!frame)
			return ERR_PTR(-EAGAIN);
		if (victim && with_notice)
			spared = onsoc_lease_give_notice(victim,
							 onsoc_window_size(victim->region->process));
		if (victim && !spared)
			withdraw(victim);
		if (process && !spared)
			process->frames++;
	}
	if (!victim)
		return frame;
	if (spared) {
		onsoc_region_unmap(victim->region, victim->index, 1);
		onsoc_page_unlock(victim->holds);
		return NULL;
	}
	err = evict(victim);
	if (!err && excess <= 0) {
		onsoc_frame_wipe(frame);
		return frame;
	}
	uncharge(process);
	if (err)
		return ERR_PTR(err);
	/* Its limit was lowered. */
	onsoc_frame_release(frame);
	return NULL;
}

struct onsoc_frame *onsoc_window_give_up_frame(void)
{
	onsoc_pager_assert_exclusive();
	return claim(NULL, false, false);
}

static struct onsoc_frame *load(struct onsoc_region *region, unsigned long index,
				struct onsoc_page *page, bool ahead)
{
	struct onsoc_process *process = region->process;
	struct onsoc_frame *frame = NULL;
	/* A lock that failed half way leaves plain pages. */
	int err = page->state == ONSOC_PAGE_PLAIN ? onsoc_region_seal_in_place(region, index) : 0;

	for (int tries = 0; !err && !frame; tries++)
		err = PTR_ERR_OR_ZERO(frame = claim(process, ahead, tries < MOST_NOTICES));
	if (err)
		return ERR_PTR(err);

	if (page->state == ONSOC_PAGE_SEALED)
		err = onsoc_region_open(region, index, frame->page.memory);
	if (err) {
		uncharge(process);
		onsoc_frame_release(frame);
		return ERR_PTR(err);
	}
	frame->region = region;
	frame->index = index;
	frame->holds = page;
	frame->used_in_turn = 0;
	frame->dirty = false;
	page->frame = onsoc_frame_number(frame);

	guard(spinlock)(&onsoc_pager.window_lock);
	onsoc_lease_begin(frame, onsoc_window_size(process));
	return frame;
}

static struct onsoc_frame *keep(struct onsoc_frame *frame)
{
	if (frame->on_notice) {
		guard(spinlock)(&onsoc_pager.window_lock);
		onsoc_lease_end(frame);
		onsoc_lease_begin(frame, onsoc_window_size(frame->region->process));
	}
	return frame;
}

struct onsoc_frame *onsoc_window_fetch(struct onsoc_region *region, unsigned long index, bool ahead)
{
	struct onsoc_page *page = onsoc_tree_page(&region->tree, index);
	struct onsoc_frame *frame;
	bool may_load;

	onsoc_page_assert_owned(page);
	if (ahead)
		return page->frame ? ERR_PTR(-EEXIST) : load(region, index, page, true);

	may_load = onsoc_turn_ask();
	if (page->frame)
		frame = keep(onsoc_frame_numbered(page->frame));
	else
		frame = may_load ? load(region, index, page, false) : ERR_PTR(-EAGAIN);
	if (!IS_ERR(frame))
		onsoc_turn_note_use(frame);
	else if (PTR_ERR(frame) == -EAGAIN)
		onsoc_turn_note_want();
	return frame;
}

static struct onsoc_frame *resident_after(const struct onsoc_frame *frame)
{
	guard(spinlock)(&onsoc_pager.window_lock);
	return onsoc_lease_next(frame);
}

int onsoc_window_empty(bool all)
{
	onsoc_pager_assert_exclusive();
	for (struct onsoc_frame *next, *frame = resident_after(NULL); frame; frame = next) {
		int err;

		next = resident_after(frame);
		if (!all && frame->region->always)
			continue;
		err = write_out(frame);
		if (err)
			return err;
		onsoc_window_drop(frame);
	}
	return 0;
}
