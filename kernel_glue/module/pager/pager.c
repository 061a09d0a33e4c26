// SPDX-License-Identifier: GPL-2.0-only
/* Sets the pager up, and reports on it. */

#include <linux/pfn.h>
#include <linux/sched/mm.h>

#include "arch.h"
#include "cipher.h"
#include "counters.h"
#include "frames.h"
#include "pager.h"
#include "pin.h"
#include "process.h"
#include "reopen.h"
#include "sealers.h"
#include "state.h"
#include "trunk.h"

void onsoc_pager_status(struct onsoc_pager_status *status)
{
	guard(rwsem_write)(&onsoc_pager.lock);
	*status = (struct onsoc_pager_status){
		.flags = onsoc_pager.locked || onsoc_pager.paused ? ONSOC_PAGER_LOCKED : 0,
		.integrity = onsoc_best_integrity(),
		.frames = onsoc_frames_total(),
		.free_frames = onsoc_frames_free(),
		.pinned_frames = onsoc_pinned_frames(),
		.fewest_frames = onsoc_pages_per_instruction(),
		.waiting_faults = atomic_read(&onsoc_pager.waiting_faults),
		.protected_bytes = PFN_PHYS(atomic_long_read(&onsoc_pager.pages)),
		.plaintext_bytes = PFN_PHYS(atomic_long_read(&onsoc_pager.plain_pages)),
		.metadata_bytes = atomic_long_read(&onsoc_pager.metadata_bytes),
		.faults = atomic64_read(&onsoc_pager.faults),
		.pages_sealed = atomic64_read(&onsoc_pager.pages_sealed),
		.pages_opened = atomic64_read(&onsoc_pager.pages_opened),
		.damaged_pages = atomic64_read(&onsoc_pager.damaged_pages),
	};
	onsoc_processes_status(status);
}

/* If reclaim could take the pager's lock, lockdep reports any allocation under it. */
static void __init forbid_allocation_under_lock(void)
{
	fs_reclaim_acquire(GFP_KERNEL);
	might_lock(&onsoc_pager.lock);
	fs_reclaim_release(GFP_KERNEL);
}

/* Frames come last, because they take all the SRAM that is left. */
int __init onsoc_pager_init(void)
{
	int err;

	forbid_allocation_under_lock();
	err = onsoc_sealers_init();
	if (err)
		return err;
	onsoc_cipher_init();
	err = onsoc_trees_init();
	if (err)
		goto undo_cipher;
	onsoc_counters_init();
	err = onsoc_frames_init();
	if (err)
		goto undo_counters;
	return 0;

undo_counters:
	onsoc_counters_exit();
	onsoc_trees_exit();
undo_cipher:
	onsoc_cipher_exit();
	onsoc_sealers_exit();
	return err;
}

void onsoc_pager_exit(void)
{
	onsoc_reopen_exit();
	onsoc_frames_exit();
	onsoc_counters_exit();
	onsoc_trunk_exit();
	onsoc_trees_exit();
	onsoc_cipher_exit();
	onsoc_sealers_exit();
}
