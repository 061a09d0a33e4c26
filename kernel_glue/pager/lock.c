// SPDX-License-Identifier: GPL-2.0-only
/* The screen-lock transitions, and sleep. */

#include <linux/module.h>
#include <linux/pm_domain.h>
#include <linux/suspend.h>

#include "lock.h"
#include "master.h"
#include "pager.h"
#include "pin.h"
#include "window.h"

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

	/* Without a key it is better to stay unlocked, where programs can still run. */
	onsoc_master_check();
	err = list_empty(&onsoc_pager.regions) ? 0 : onsoc_regions_need_key();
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

void onsoc_unlock(void)
{
	guard(mutex)(&onsoc_pager.mutex);
	WRITE_ONCE(onsoc_pager.locked, false);
	/* A page that cannot be evicted stays where it is. */
	onsoc_window_empty(false);
	wake_up_all(&onsoc_pager.unlocked);
}

/* What the coming sleep would take away, or NULL. */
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
