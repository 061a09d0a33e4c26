// SPDX-License-Identifier: GPL-2.0-only
/* For test guests only: plays a cpuidle driver and its governor, on the CPU that asks. */

#include <linux/cpu.h>
#include <linux/cpu_pm.h>
#include <linux/module.h>
#include <linux/pm_qos.h>

/* Fails if a notifier refuses. */
static int idle_deeply(const char *value, const struct kernel_param *param)
{
	int err;

	guard(irqsave)();
	err = cpu_pm_enter();
	return err ?: cpu_pm_exit();
}

/* What cpuidle_governor_latency_req() takes from the CPU's device. */
static int show_latency(char *text, const struct kernel_param *param)
{
	struct dev_pm_qos *qos = get_cpu_device(raw_smp_processor_id())->power.qos;

	return sprintf(text, "%d", qos ? qos->resume_latency.target_value :
					 PM_QOS_RESUME_LATENCY_NO_CONSTRAINT);
}

static const struct kernel_param_ops idle_ops = { .set = idle_deeply };
module_param_cb(idle, &idle_ops, NULL, 0200);

static const struct kernel_param_ops latency_ops = { .get = show_latency };
module_param_cb(latency, &latency_ops, NULL, 0400);
