/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * An instruction runs only once all of its pages are in frames together, and
 * tasks that share a small window could take them from each other for ever. So
 * tasks take turns, and nobody evicts the latest pages of the one whose turn it is.
 */
#ifndef ONSOC_PAGER_TURN_H
#define ONSOC_PAGER_TURN_H

#include "frames.h"

/* Keeps the turn from timing out while a fault is served. */
void onsoc_turn_arrive(void);

/*
 * The current task gets the turn if it is free, and otherwise may be next. Returns
 * whether it may take a frame, which it may not while the holder waits for one.
 */
bool onsoc_turn_ask(void);
void onsoc_turn_note_use(struct onsoc_frame *frame);
void onsoc_turn_note_want(void);

/* Whether the current task must leave @frame alone. The window's lock is held. */
bool onsoc_turn_protects(const struct onsoc_frame *frame);

#endif /* ONSOC_PAGER_TURN_H */
