// SPDX-License-Identifier: GPL-2.0-only
/* Serves a fault, or has it wait. */

#include <linux/file.h>
#include <linux/sched/signal.h>

#include "fault.h"
#include "map.h"
#include "state.h"

/* An exiting process has dequeued its SIGKILL, so no signal could end a killable wait. */
static bool is_dying(void)
{
	return fatal_signal_pending(current) || (current->signal->flags & SIGNAL_GROUP_EXIT);
}

static void wait_for(int reason, unsigned int wakeups)
{
	if (reason == -EAGAIN) {
		schedule_timeout_killable(1);
		return;
	}
	atomic_inc(&onsoc_pager.waiting_faults);
	onsoc_pager_wait(wakeups);
	atomic_dec(&onsoc_pager.waiting_faults);
}

static vm_fault_t wait_and_retry(struct vm_fault *vmf, int reason, unsigned int wakeups)
{
	struct file *file;

	if (!(vmf->flags & FAULT_FLAG_ALLOW_RETRY)) {
		wait_for(reason, wakeups);
		return VM_FAULT_NOPAGE;
	}
	if (vmf->flags & FAULT_FLAG_RETRY_NOWAIT)
		return VM_FAULT_RETRY;

	/* The file keeps this module loaded if the mapping goes meanwhile. */
	file = get_file(vmf->vma->vm_file);
	release_fault_lock(vmf);
	wait_for(reason, wakeups);
	fput(file);
	return VM_FAULT_RETRY;
}

static int do_nothing(pte_t *pte, unsigned long address, void *unused)
{
	return 0;
}

vm_fault_t onsoc_fault(struct vm_fault *vmf)
{
	const struct onsoc_view *view = vmf->vma->vm_private_data;
	struct onsoc_region *region = view->region;
	/* Read before onsoc_map() decides to wait, so that no wakeup is missed. */
	unsigned int wakeups = READ_ONCE(onsoc_pager.wakeups);
	unsigned long index;
	int err;

	if (!region)
		return VM_FAULT_SIGBUS;
	index = onsoc_view_index(view, vmf->address);

	/* Whatever may wait for memory comes before the pager's lock, page tables included. */
	if (!onsoc_region_reserve(region, index, GFP_KERNEL_ACCOUNT) ||
	    apply_to_page_range(vmf->vma->vm_mm, vmf->address, PAGE_SIZE, do_nothing, NULL))
		return VM_FAULT_OOM;

	err = onsoc_map(vmf, region, index);
	if (!err)
		return VM_FAULT_NOPAGE;
	if (err == -EAGAIN || (err == -EBUSY && !is_dying()))
		return wait_and_retry(vmf, err, wakeups);
	if (err == -EBADMSG || err == -ENOKEY)
		pr_err_ratelimited("SIGBUS for %s[%d]: its page at %#lx %s\n", current->comm,
				   task_pid_nr(current), vmf->address,
				   err == -EBADMSG ? "was tampered with" : "needs a lost master key");
	return VM_FAULT_SIGBUS;
}

/*
 * The kernel would make the PTE writable after the page is unlocked. By then the
 * page may have been evicted and reloaded, and the write would not mark its frame
 * dirty. So the PTE is replaced here, under the page's lock. If that fails, the
 * write faults again, and onsoc_fault() reports the error.
 */
vm_fault_t onsoc_first_write(struct vm_fault *vmf)
{
	const struct onsoc_view *view = vmf->vma->vm_private_data;

	zap_vma_ptes(vmf->vma, vmf->address, PAGE_SIZE);
	onsoc_map(vmf, view->region, onsoc_view_index(view, vmf->address));
	return VM_FAULT_NOPAGE;
}
