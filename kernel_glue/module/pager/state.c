// SPDX-License-Identifier: GPL-2.0-only

#include <linux/sched/signal.h>

#include "state.h"

struct onsoc_pager onsoc_pager = {
	.lock = __RWSEM_INITIALIZER(onsoc_pager.lock),
	.window_lock = __SPIN_LOCK_UNLOCKED(onsoc_pager.window_lock),
	.waiters = __WAIT_QUEUE_HEAD_INITIALIZER(onsoc_pager.waiters),
	.regions = LIST_HEAD_INIT(onsoc_pager.regions),
};

void onsoc_pager_wake(void)
{
	onsoc_pager_assert_exclusive();
	WRITE_ONCE(onsoc_pager.wakeups, onsoc_pager.wakeups + 1);
	wake_up_all(&onsoc_pager.waiters);
}

void onsoc_pager_wait(unsigned int wakeups)
{
	lockdep_assert_not_held(&onsoc_pager.lock);
	/* A system call that waits here may hold locks, and must freeze all the same. */
	wait_event_state(onsoc_pager.waiters, READ_ONCE(onsoc_pager.wakeups) != wakeups,
			 (TASK_KILLABLE | TASK_NOLOAD | TASK_FREEZABLE_UNSAFE));
}

int onsoc_pager_lock_unpaused(void)
{
	for (;;) {
		unsigned int wakeups;

		down_write(&onsoc_pager.lock);
		if (!onsoc_pager.paused)
			return 0;
		wakeups = onsoc_pager.wakeups;
		up_write(&onsoc_pager.lock);
		if (fatal_signal_pending(current))
			return -EINTR;
		onsoc_pager_wait(wakeups);
	}
}
