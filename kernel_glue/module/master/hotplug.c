// SPDX-License-Identifier: GPL-2.0-only
/* A CPU wipes its copy of the master key as it goes offline. The last that has one stays. */

#include <linux/cpu.h>

#include "master.h"
#include "master/holders.h"
#include "master/hotplug.h"
#include "master/idle.h"
#include "store/store.h"

static enum cpuhp_state state;

static int cpu_going_offline(unsigned int cpu)
{
	onsoc_master_check();
	if (!onsoc_holders_leave(ONSOC_GOING_OFFLINE)) {
		pr_warn("CPU %u stays online: it has the only copy of the master key\n", cpu);
		return -EBUSY;
	}
	onsoc_idle_update();
	return 0;
}

int __init onsoc_hotplug_init(void)
{
	int result;

	if (!onsoc_store->per_cpu)
		return 0;
	result = cpuhp_setup_state_nocalls(CPUHP_AP_ONLINE_DYN, "onsoc:online", NULL,
					   cpu_going_offline);
	if (result < 0)
		return result;
	state = result;
	return 0;
}

void onsoc_hotplug_exit(void)
{
	if (onsoc_store->per_cpu)
		cpuhp_remove_state_nocalls(state);
}
