/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The order in which frames are evicted. The window's lock is held.
 *
 * A module sees no accessed bits, so this learns from faults. Time counts leases
 * begun, and a page's refault distance is the time from its unmapping to its next
 * fault. The shorter that has been, the longer a lease the page gets; the lease that
 * ends first is evicted first. A page is unmapped a little before that, on notice,
 * so that one which is still in use costs a fault but no cipher.
 */
#ifndef ONSOC_PAGER_REPLACEMENT_H
#define ONSOC_PAGER_REPLACEMENT_H

#include "frames.h"

/* For a page that is about to be mapped, by a process that may have @window frames. */
void onsoc_lease_begin(struct onsoc_frame *frame, unsigned int window);
/*
 * Extends the lease of a locked page, which the caller then unmaps. Returns false if it
 * has had its notice, or the window is too small for any.
 */
bool onsoc_lease_give_notice(struct onsoc_frame *frame, unsigned int window);
void onsoc_lease_end(struct onsoc_frame *frame);
/* Undoes onsoc_lease_end(). */
void onsoc_lease_restore(struct onsoc_frame *frame);
bool onsoc_lease_has_expired(const struct onsoc_frame *frame);

/* The frame to evict after @frame, or first if that is NULL. NULL after the last. */
struct onsoc_frame *onsoc_lease_next(const struct onsoc_frame *frame);

#endif /* ONSOC_PAGER_REPLACEMENT_H */
