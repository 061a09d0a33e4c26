// SPDX-License-Identifier: GPL-2.0-only
/* Finds the pager's record of an address space. */

#include <linux/hashtable.h>
#include <linux/pfn.h>
#include <linux/slab.h>

#include "pager.h"
#include "process.h"

static DEFINE_HASHTABLE(processes, 6);

struct onsoc_process *onsoc_process_get(struct mm_struct *mm)
{
	struct onsoc_process *spare __free(kfree) = kzalloc(sizeof(*spare), GFP_KERNEL_ACCOUNT);
	struct onsoc_process *process;

	guard(mutex)(&onsoc_pager.mutex);
	hash_for_each_possible(processes, process, node, (unsigned long)mm) {
		if (process->mm == mm) {
			process->regions++;
			return process;
		}
	}
	if (!spare)
		return NULL;
	spare->mm = mm;
	spare->regions = 1;
	hash_add(processes, &spare->node, (unsigned long)mm);
	atomic_long_add(sizeof(*spare), &onsoc_pager.metadata_bytes);
	return_ptr(spare);
}

void onsoc_process_put(struct onsoc_process *process)
{
	guard(mutex)(&onsoc_pager.mutex);
	if (--process->regions)
		return;
	hash_del(&process->node);
	atomic_long_sub(sizeof(*process), &onsoc_pager.metadata_bytes);
	kfree(process);
}

void onsoc_processes_status(struct onsoc_pager_status *status)
{
	struct onsoc_process *process;
	int bucket;

	hash_for_each(processes, bucket, process, node) {
		const struct mm_struct *mm = process->mm;

		status->processes++;
		/* Protected mappings are shared ones to the kernel, so these counts leave them out. */
		if (process->defaults.flags & ONSOC_OPTION_PROCESS)
			status->stray_bytes += PFN_PHYS(READ_ONCE(mm->data_vm) +
							READ_ONCE(mm->stack_vm));
	}
}
