// SPDX-License-Identifier: GPL-2.0-only

#include <linux/hash.h>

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

/* A moving average. A new page starts far away, so that a scan displaces nothing. */
static u16 update_distance(struct onsoc_page *page, u32 area)
{
	u32 far = min_t(u32, area, U16_MAX);
	u32 latest = clamp_t(u32, (u16)(now - page->evicted_at), 1, 4 * far);

	page->refault_distance = page->refault_distance ? (page->refault_distance + latest) / 2 : far;
	return page->refault_distance;
}

void onsoc_lease_begin(struct onsoc_frame *frame, unsigned int window)
{
	u32 area = window * window, length;

	onsoc_window_assert_locked();
	now++;
	length = area / 4 / update_distance(frame->holds, area);
	/*
	 * Equal leases would end in the order of loading, and a loop just larger than
	 * the window would then miss on every page. The fixed part covers read-ahead.
	 */
	frame->lease_end = now + window / 4 + length / 2 + reciprocal_scale(hash_32(now, 32), length);
	onsoc_lease_restore(frame);
}

void onsoc_lease_end(struct onsoc_frame *frame)
{
	onsoc_window_assert_locked();
	frame->holds->evicted_at = now;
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
