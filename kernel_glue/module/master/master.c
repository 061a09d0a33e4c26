// SPDX-License-Identifier: GPL-2.0-only
/* Sets the master key up, and reports on it. */

#include <linux/random.h>

#include "backend.h"
#include "master.h"
#include "master/call.h"
#include "master/holders.h"
#include "master/hotplug.h"
#include "master/idle.h"
#include "master/install.h"
#include "store/store.h"

bool onsoc_master_is_in_sram(void)
{
	return onsoc_store->id == ONSOC_STORE_SRAM;
}

void onsoc_master_wipe(void)
{
	guard(mutex)(&onsoc_master_mutex);
	onsoc_holders_wipe();
}

void onsoc_master_status(struct onsoc_status *status)
{
	onsoc_master_check();
	status->store = onsoc_store->id;
	status->flags |= onsoc_store->status_flags;
	onsoc_calls_status(status);
	onsoc_holders_status(status);
	onsoc_idle_status(status);
}

int __init onsoc_master_init(void)
{
	int err = wait_for_random_bytes() ?: onsoc_install_init();

	if (err)
		return err;
	err = onsoc_store_open();
	if (err)
		goto undo_install;
	err = onsoc_hotplug_init();
	if (err)
		goto undo_store;
	onsoc_idle_init();

	err = onsoc_master_resume();
	if (err) {
		onsoc_master_exit();
		return err;
	}
	pr_info("the master key is in %s; AES is %s\n", onsoc_store->description,
		onsoc_backend_name());
	return 0;

undo_store:
	onsoc_store->close();
undo_install:
	onsoc_install_exit();
	return err;
}

void onsoc_master_exit(void)
{
	/* First, since without our callback a CPU would take its copy offline with it. */
	onsoc_master_wipe();
	onsoc_master_forget_sealed_copy();
	onsoc_hotplug_exit();
	onsoc_idle_exit();
	onsoc_store->close();
	onsoc_install_exit();
}
