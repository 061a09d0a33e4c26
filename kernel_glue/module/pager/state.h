/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * What all of the pager shares. docs/pager-design.md has the order of its files.
 *
 * One mutex guards every page, frame and tree, and each page table entry is made
 * under it. It nests inside mmap_lock. Nothing is allocated while it is held, so
 * a process that the OOM killer has picked can always take it to free its memory.
 */
#ifndef ONSOC_PAGER_STATE_H
#define ONSOC_PAGER_STATE_H

#include <linux/atomic.h>
#include <linux/cleanup.h>
#include <linux/mutex.h>
#include <linux/wait.h>

struct onsoc_pager {
	struct mutex mutex;
	/* By ONSOC_IOC_LOCK, or by sleep. */
	bool locked;
	/* By onsoc_pager_pause(): no page is mapped or in the clear, and the key is not used. */
	bool paused;
	/* Counts the times that either ended. */
	unsigned int wakeups;
	wait_queue_head_t waiters;
	struct list_head regions;

	u64 faults, pages_sealed, pages_opened, damaged_pages;
	unsigned long plain_pages;
	/* These change outside the mutex. */
	atomic_long_t pages, metadata_bytes;
	atomic_t waiting_faults;
	/* Adoptions in progress. Their plaintext may be in no mapping. */
	atomic_t adoptions;
};

extern struct onsoc_pager onsoc_pager;

#define onsoc_pager_assert_held()	lockdep_assert_held(&onsoc_pager.mutex)

/* Under the mutex. */
void onsoc_pager_wake(void);
/* Waits for a fatal signal, or for a wakeup after those that the caller has seen. */
void onsoc_pager_wait(unsigned int wakeups);
/* Takes the mutex once the pager is not paused, or fails with -EINTR. */
int onsoc_pager_lock_unpaused(void);

#endif /* ONSOC_PAGER_STATE_H */
