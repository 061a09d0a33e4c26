// SPDX-License-Identifier: GPL-2.0-only
/*
 * An Arm core that powers down when idle loses its debug registers. All but one
 * holder may do so, and drop their copies. PM QoS keeps that one, the keeper, awake.
 *
 * The notifier's veto is not enough by itself: cpuidle-psci.c then spins, and the
 * Tegra, mvebu and big.LITTLE drivers ignore it. It covers the moments in which the
 * keeper changes.
 */

#include <linux/cpu.h>
#include <linux/cpu_pm.h>
#include <linux/pm_qos.h>
#include <linux/workqueue.h>

#include "master/holders.h"
#include "master/idle.h"
#include "store/store.h"

/* Guards the request. No other lock of ours is taken under it but the holders' spinlock. */
static DEFINE_MUTEX(request_lock);
static struct dev_pm_qos_request no_latency;

static bool idle_loses_key(void)
{
	return IS_ENABLED(CONFIG_CPU_PM) && onsoc_store->per_cpu;
}

static void keep_awake(struct device *cpu)
{
	lockdep_assert_held(&request_lock);
	if (no_latency.dev == cpu)
		return;
	if (dev_pm_qos_request_active(&no_latency))
		dev_pm_qos_remove_request(&no_latency);
	if (cpu && dev_pm_qos_add_request(cpu, &no_latency, DEV_PM_QOS_RESUME_LATENCY, 0) < 0)
		pr_warn("PM QoS cannot keep %s out of deep idle\n", dev_name(cpu));
}

void onsoc_idle_update(void)
{
	if (!idle_loses_key())
		return;
	guard(mutex)(&request_lock);
	keep_awake(get_cpu_device(onsoc_holders_choose_keeper()));
}

static void update(struct work_struct *work)
{
	onsoc_idle_update();
}

static DECLARE_WORK(update_work, update);

void onsoc_idle_update_soon(void)
{
	schedule_work(&update_work);
}

static int cpu_going_idle(struct notifier_block *block, unsigned long action, void *unused)
{
	if (action == CPU_PM_ENTER && !onsoc_holders_leave(ONSOC_GOING_IDLE))
		return NOTIFY_BAD;
	return NOTIFY_OK;
}

static struct notifier_block idle_notifier = { .notifier_call = cpu_going_idle };

void onsoc_idle_status(struct onsoc_status *status)
{
	if (idle_loses_key())
		status->flags |= ONSOC_STATUS_KEEPS_CPU_AWAKE;
}

void __init onsoc_idle_init(void)
{
	if (idle_loses_key())
		cpu_pm_register_notifier(&idle_notifier);
}

void onsoc_idle_exit(void)
{
	cancel_work_sync(&update_work);
	if (!idle_loses_key())
		return;
	cpu_pm_unregister_notifier(&idle_notifier);
	guard(mutex)(&request_lock);
	keep_awake(NULL);
}
