// SPDX-License-Identifier: GPL-2.0-only
/*
 * What suspend and hibernation do to keys. The pager decides for its memory.
 *
 * A notifier refuses early, before tasks are frozen. The decision that counts is made
 * again in a device's callback: after the kernel's sync, which needs the master key,
 * and when no task can start I/O that would keep it from freezing.
 */

#include <linux/device.h>
#include <linux/module.h>
#include <linux/pm_domain.h>
#include <linux/suspend.h>

#include "key.h"
#include "master.h"
#include "seal.h"
#include "suspend.h"

static struct device *sleeper;
/* The callback `freeze` also runs before an image is restored. The PM core serialises access. */
static bool hibernating;

/* Assumes that sleep loses the master key: whether SRAM keeps it is up to the firmware. */
static int may_suspend(void)
{
	struct onsoc_status status = {};

	onsoc_keys_status(&status);
	if (!status.keys_blocking_suspend)
		return 0;
	pr_err("refusing to suspend: `onsocctl resume` could not restore %u keys in use\n",
	       status.keys_blocking_suspend);
	return -EBUSY;
}

/*
 * The image would hold the volumes' cached plaintext. It could not go to one of them
 * either, since the master key may be gone by the time that it is written.
 */
static int may_hibernate(void)
{
	struct onsoc_status status = {};

	onsoc_keys_status(&status);
	if (!status.keys)
		return 0;
	pr_err("refusing to hibernate while %u keys are in use\n", status.keys);
	return -EBUSY;
}

static int suspend(struct device *device)
{
	int err;

	onsoc_keys_refuse_unwrapped(true);
	err = may_suspend() ?: onsoc_seal_for_sleep();
	onsoc_master_allow_loss(!err);
	return err;
}

static int freeze(struct device *device)
{
	int err;

	onsoc_keys_refuse_unwrapped(true);
	/* A kernel that is restored replaces this one, keys and all. */
	err = hibernating ? may_hibernate() : 0;
	onsoc_master_allow_loss(!err);
	return err;
}

static int resume(struct device *device)
{
	onsoc_master_allow_loss(false);
	onsoc_keys_refuse_unwrapped(false);
	return 0;
}

static struct dev_pm_domain domain = {
	.ops = { .suspend = suspend, .freeze = freeze, .resume = resume },
};

static void wake_up_from_sleep(void)
{
	hibernating = false;
	resume(sleeper);
	onsoc_master_check();
	onsoc_seal_end_sleep();
	if (onsoc_master_is_sealed())
		pr_info("the master key is sealed; run `onsocctl unseal`\n");
	else if (!onsoc_master_alive(onsoc_master_generation()))
		pr_warn("the master key did not survive suspend; run `onsocctl resume`\n");
}

static int sleep_event(struct notifier_block *block, unsigned long event, void *unused)
{
	int err = 0;

	switch (event) {
	case PM_SUSPEND_PREPARE:
		err = may_suspend() ?: onsoc_seal_begin_sleep();
		break;
	case PM_HIBERNATION_PREPARE:
		err = may_hibernate();
		hibernating = !err;
		break;
	case PM_POST_SUSPEND:
	case PM_POST_HIBERNATION:
	case PM_POST_RESTORE:
		wake_up_from_sleep();
		break;
	}
	return notifier_from_errno(err);
}

static struct notifier_block sleep_notifier = { .notifier_call = sleep_event };

int __init onsoc_suspend_init(void)
{
	int err;

	sleeper = root_device_register(KBUILD_MODNAME);
	if (IS_ERR(sleeper))
		return PTR_ERR(sleeper);
	dev_pm_domain_set(sleeper, &domain);
	err = register_pm_notifier(&sleep_notifier);
	if (err)
		root_device_unregister(sleeper);
	return err;
}

void onsoc_suspend_exit(void)
{
	unregister_pm_notifier(&sleep_notifier);
	root_device_unregister(sleeper);
}
