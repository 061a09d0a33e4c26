/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef ONSOC_PAGER_LOCK_H
#define ONSOC_PAGER_LOCK_H

#include <onsoc/ioctl.h>

/* See ONSOC_IOC_LOCK, ONSOC_IOC_LOCK_AND_COUNT and ONSOC_IOC_UNLOCK. */
int onsoc_lock(void);
int onsoc_lock_and_count(struct onsoc_lock_result *result);
void onsoc_unlock(void);

/* Locks, and leaves no page in a frame. The caller holds the exclusive lock. */
int onsoc_lock_for_sleep(void);

/*
 * Before the master key is sealed: encrypts every page, and has programs wait,
 * locked or not. If this fails they carry on, and the key must stay.
 */
int onsoc_pager_pause(void);
/* After the master key is back or has been replaced, whether or not the pager was paused. */
void onsoc_pager_unpause(void);

#endif /* ONSOC_PAGER_LOCK_H */
