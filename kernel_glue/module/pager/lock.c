// SPDX-License-Identifier: GPL-2.0-only
/* The screen-lock transitions, and sleep. */

#include <linux/delay.h>
#include <linux/module.h>
#include <linux/pm_domain.h>
#include <linux/sched/signal.h>
#include <linux/suspend.h>

#include "lock.h"
#include "master.h"
#include "pin.h"
#include "process.h"
#include "rekey.h"
#include "state.h"
#include "window.h"

#define RETRY_MS	25
#define STRAY_RETRIES	40
#define BUSY_RETRIES	400

static bool sram_survives_suspend;
module_param(sram_survives_suspend, bool, 0644);
MODULE_PARM_DESC(sram_survives_suspend, "The firmware keeps SRAM over suspend to RAM (default: no)");

static int seal_region(struct onsoc_region *region)
{
	struct onsoc_page *page;
	unsigned long index;
	int err = 0;

	onsoc_region_unmap(region, 0, region->pages);
	onsoc_for_each_page(page, region, index, 0, region->pages) {
		if (page->state == ONSOC_PAGE_PLAIN)
			err = err ?: onsoc_region_seal_in_place(region, index);
	}
	return err;
}

static int lock(void)
{
	struct onsoc_region *region;
	int err;

	onsoc_pager_assert_held();
	/* Without a key it is better to stay unlocked, where programs can still run. */
	onsoc_master_check();
	err = list_empty(&onsoc_pager.regions) ? 0 : onsoc_need_key();
	if (err)
		return err;

	WRITE_ONCE(onsoc_pager.locked, true);
	list_for_each_entry(region, &onsoc_pager.regions, node)
		err = err ?: seal_region(region);
	return err;
}

int onsoc_lock(void)
{
	guard(mutex)(&onsoc_pager.mutex);
	return lock();
}

static void unlock(void)
{
	onsoc_pager_assert_held();
	WRITE_ONCE(onsoc_pager.locked, false);
	/* A page that cannot be evicted stays where it is. */
	onsoc_window_empty(false);
	wake_up_all(&onsoc_pager.unlocked);
}

void onsoc_unlock(void)
{
	guard(mutex)(&onsoc_pager.mutex);
	unlock();
}

/* -EAGAIN if waiting may leave less in the clear. */
static int try_lock_and_count(struct onsoc_lock_result *result, int retries)
{
	bool was_locked;
	int err;

	guard(mutex)(&onsoc_pager.mutex);
	was_locked = onsoc_pager.locked;
	err = lock();
	*result = onsoc_processes_count_stray();
	if (err || (!result->stray_bytes && !result->busy_processes) || fatal_signal_pending(current))
		return err;
	if (retries >= STRAY_RETRIES)
		return result->busy_processes && retries < BUSY_RETRIES ? -EAGAIN : 0;

	/*
	 * Without frames, a program that is loading a library would stop before it has
	 * handed that to the pager. Nobody has seen this lock yet, so it can be undone.
	 */
	if (!was_locked && !onsoc_frames_total())
		unlock();
	return -EAGAIN;
}

int onsoc_lock_and_count(struct onsoc_lock_result *result)
{
	int err;

	for (int retries = 0; (err = try_lock_and_count(result, retries)) == -EAGAIN; retries++)
		msleep(RETRY_MS);
	return err;
}

/* Why the coming sleep would lose the master key, or NULL if it would not. */
static const char *loss_in_sleep(void)
{
	switch (pm_suspend_target_state) {
	case PM_SUSPEND_TO_IDLE:
		return NULL;
	case PM_SUSPEND_ON:
		return "no on-chip memory survives hibernation";
	default:
		if (!onsoc_master_is_in_sram())
			return "the master key is in debug registers, which would not survive";
		return sram_survives_suspend ? NULL : "sram_survives_suspend is not set";
	}
}

/* A notifier would be too early to know which kind of sleep it is. Tasks are frozen by now. */
static int prepare_for_sleep(struct device *device)
{
	const char *loss = loss_in_sleep();
	int err;

	guard(mutex)(&onsoc_pager.mutex);
	if (loss && (!list_empty(&onsoc_pager.regions) || onsoc_pinned_frames())) {
		pr_err("refusing to suspend while protected memory exists: %s\n", loss);
		return -EBUSY;
	}
	err = lock() ?: onsoc_window_empty(true);
	if (err)
		pr_err("refusing to suspend: protected memory cannot be encrypted (%pe)\n",
		       ERR_PTR(err));
	return err;
}

void onsoc_lock_on_sleep(struct device *device)
{
	static struct dev_pm_domain domain = { .ops.prepare = prepare_for_sleep };

	dev_pm_domain_set(device, &domain);
}
