// SPDX-License-Identifier: GPL-2.0-only
/* Sets the pager up, and reports on it. */

#include <linux/pfn.h>

#include "arch.h"
#include "cipher.h"
#include "frames.h"
#include "pager.h"
#include "pin.h"
#include "process.h"
#include "tree.h"

struct onsoc_pager onsoc_pager = {
	.mutex = __MUTEX_INITIALIZER(onsoc_pager.mutex),
	.unlocked = __WAIT_QUEUE_HEAD_INITIALIZER(onsoc_pager.unlocked),
	.regions = LIST_HEAD_INIT(onsoc_pager.regions),
};

void onsoc_pager_status(struct onsoc_pager_status *status)
{
	guard(mutex)(&onsoc_pager.mutex);
	*status = (struct onsoc_pager_status){
		.flags = onsoc_pager.locked ? ONSOC_PAGER_LOCKED : 0,
		.integrity = onsoc_best_integrity(),
		.frames = onsoc_frames_total(),
		.free_frames = onsoc_frames_free(),
		.pinned_frames = onsoc_pinned_frames(),
		.fewest_frames = onsoc_pages_per_instruction(),
		.waiting_faults = atomic_read(&onsoc_pager.waiting_faults),
		.protected_bytes = PFN_PHYS(atomic_long_read(&onsoc_pager.pages)),
		.plaintext_bytes = PFN_PHYS(onsoc_pager.plain_pages),
		.metadata_bytes = atomic_long_read(&onsoc_pager.metadata_bytes),
		.faults = onsoc_pager.faults,
		.pages_sealed = onsoc_pager.pages_sealed,
		.pages_opened = onsoc_pager.pages_opened,
		.damaged_pages = onsoc_pager.damaged_pages,
	};
	onsoc_processes_status(status);
}

/* Frames come last, because they take all the SRAM that is left. */
int __init onsoc_pager_init(void)
{
	int err;

	onsoc_cipher_init();
	err = onsoc_trees_init();
	if (err)
		goto undo_cipher;
	err = onsoc_frames_init();
	if (err)
		goto undo_trees;
	return 0;

undo_trees:
	onsoc_trees_exit();
undo_cipher:
	onsoc_cipher_exit();
	return err;
}

void onsoc_pager_exit(void)
{
	onsoc_frames_exit();
	onsoc_trees_exit();
	onsoc_cipher_exit();
}
