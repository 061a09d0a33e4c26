/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * What all of the pager shares. docs/pager-design.md has the order of its files.
 *
 * Its locks nest in this order, inside mmap_lock:
 *
 * onsoc_pager.lock		Shared by faults. Whatever changes regions, the key or the
 *				pager's mode holds it exclusively, and needs no page locks.
 * a page's lock		Its state, its contents, and each page table entry for it.
 * the mutex of counters.c	The counter trees.
 * onsoc_pager.window_lock	Which frames are free, and which is evicted next.
 *
 * Nothing is allocated under them, so a process that the OOM killer has picked
 * can always take them to free its memory.
 */
#ifndef ONSOC_PAGER_STATE_H
#define ONSOC_PAGER_STATE_H

#include <linux/atomic.h>
#include <linux/cleanup.h>
#include <linux/rwsem.h>
#include <linux/spinlock.h>
#include <linux/wait.h>

struct onsoc_pager {
	struct rw_semaphore lock;
	/* Never held while a page is sealed, opened, wiped or unmapped. */
	spinlock_t window_lock;
	/* By ONSOC_IOC_LOCK, or by sleep. */
	bool locked;
	/* By onsoc_pager_pause(): no page is mapped or in the clear, and the key is not used. */
	bool paused;
	/* Counts the times that either ended. */
	unsigned int wakeups;
	wait_queue_head_t waiters;
	struct list_head regions;

	atomic64_t faults, pages_sealed, pages_opened, damaged_pages;
	atomic_long_t pages, plain_pages, metadata_bytes;
	atomic_t waiting_faults;
	/* Adoptions in progress. Their plaintext may be in no mapping. */
	atomic_t adoptions;
};

extern struct onsoc_pager onsoc_pager;

#define onsoc_pager_assert_exclusive()	lockdep_assert_held_write(&onsoc_pager.lock)
#define onsoc_window_assert_locked()	lockdep_assert_held(&onsoc_pager.window_lock)

/* Under the exclusive lock. */
void onsoc_pager_wake(void);
/* Waits for a fatal signal, or for a wakeup after those that the caller has seen. */
void onsoc_pager_wait(unsigned int wakeups);
/* Takes the exclusive lock once the pager is not paused, or fails with -EINTR. */
int onsoc_pager_lock_unpaused(void);

#endif /* ONSOC_PAGER_STATE_H */
