// SPDX-License-Identifier: GPL-2.0-only

#include <linux/hash.h>
#include <linux/math64.h>

#include "page.h"
#include "replacement.h"

static struct rb_root_cached leases = RB_ROOT_CACHED;
static u64 now;

static struct onsoc_frame *frame_of(const struct rb_node *lease)
{
	return rb_entry_safe(lease, struct onsoc_frame, lease);
}

static bool ends_sooner(struct rb_node *a, const struct rb_node *b)
{
	return frame_of(a)->lease_end < frame_of(b)->lease_end;
}

/*
 * It grows by up to a third while the page returns within a quarter of the window, and
 * shrinks otherwise. A new page starts from nothing, so that a scan displaces nothing.
 * The cap bounds how long a page can stay once its program has moved on.
 */
static u16 update_length(struct onsoc_page *page, u32 window)
{
	u32 goal = DIV_ROUND_UP(window, 4), distance = (u16)(now - page->unmapped_at);
	u64 length = page->lease_length + DIV_ROUND_UP(window, 8);

	length = div_u64(length * 4 * goal, 3 * goal + distance);
	page->lease_length = min_t(u64, length, min_t(u32, 8 * window, U16_MAX));
	return page->lease_length;
}

void onsoc_lease_begin(struct onsoc_frame *frame, unsigned int window)
{
	u32 length;

	onsoc_window_assert_locked();
	now++;
	length = update_length(frame->holds, window);
	/*
	 * Equal leases would end in the order of loading, and a loop just larger than
	 * the window would then miss on every page. The fixed part covers read-ahead.
	 */
	frame->lease_end = now + window / 4 + length / 2 + reciprocal_scale(hash_32(now, 32), length);
	frame->on_notice = false;
	onsoc_lease_restore(frame);
}

bool onsoc_lease_give_notice(struct onsoc_frame *frame, unsigned int window)
{
	/* A longer notice saves few more loads, and costs a fault on more pages that are in use. */
	unsigned int notice = window / 16;

	if (frame->on_notice || !notice)
		return false;
	onsoc_lease_end(frame);
	frame->on_notice = true;
	frame->lease_end += notice;
	onsoc_lease_restore(frame);
	return true;
}

void onsoc_lease_end(struct onsoc_frame *frame)
{
	onsoc_window_assert_locked();
	if (!frame->on_notice)
		frame->holds->unmapped_at = now;
	rb_erase_cached(&frame->lease, &leases);
}

void onsoc_lease_restore(struct onsoc_frame *frame)
{
	onsoc_window_assert_locked();
	rb_add_cached(&frame->lease, &leases, ends_sooner);
}

bool onsoc_lease_has_expired(const struct onsoc_frame *frame)
{
	return frame->lease_end <= now;
}

struct onsoc_frame *onsoc_lease_next(const struct onsoc_frame *frame)
{
	onsoc_window_assert_locked();
	return frame_of(frame ? rb_next(&frame->lease) : rb_first_cached(&leases));
}
