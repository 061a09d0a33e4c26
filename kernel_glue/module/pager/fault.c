// SPDX-License-Identifier: GPL-2.0-only
/* Maps a page: its own DRAM while unlocked, and otherwise a frame. */

#include <linux/file.h>
#include <linux/sched/signal.h>

#include "fault.h"
#include "rekey.h"
#include "state.h"
#include "turn.h"
#include "view.h"
#include "window.h"

/* vm_page_prot itself never allows writing, so that the first write faults. */
static int insert(struct vm_fault *vmf, unsigned long pfn, bool writable)
{
	struct vm_area_struct *vma = vmf->vma;
	pgprot_t protection = vma->vm_page_prot;

	onsoc_pager_assert_held();
	if (writable)
		protection = vm_get_page_prot(vma->vm_flags);
	return vmf_insert_pfn_prot(vma, vmf->address, pfn, protection) & VM_FAULT_ERROR ?
	       -EFAULT : 0;
}

static int map_dram(struct vm_fault *vmf, struct onsoc_region *region, unsigned long index,
		    struct onsoc_page *page)
{
	int err = 0;

	if (page->state == ONSOC_PAGE_SEALED)
		err = onsoc_region_open(region, index, page_address(page->dram));
	else
		onsoc_page_set_state(page, ONSOC_PAGE_PLAIN);
	return err ?: insert(vmf, page_to_pfn(page->dram), true);
}

static int map_frame(struct vm_fault *vmf, struct onsoc_region *region, unsigned long index)
{
	struct onsoc_frame *frame = onsoc_window_fetch(region, index, vmf->flags & FAULT_FLAG_WRITE);

	if (IS_ERR(frame))
		return PTR_ERR(frame);
	return insert(vmf, PHYS_PFN(frame->page.physical), frame->dirty);
}

/*
 * -EAGAIN: the frames are kept for another task (turn.h).
 * -EBUSY: locked with no frames, or the master key is sealed.
 */
static int map(struct vm_fault *vmf, struct onsoc_region *region, unsigned long index)
{
	struct onsoc_page *page = onsoc_tree_page(&region->tree, index);
	bool in_window;
	int err;

	if (onsoc_region_needs_frames(region))
		onsoc_turn_arrive();
	guard(mutex)(&onsoc_pager.mutex);
	in_window = onsoc_region_needs_frames(region) || page->frame;
	if (onsoc_pager.paused || (in_window && !onsoc_frames_total()))
		return -EBUSY;
	err = in_window || page->state == ONSOC_PAGE_SEALED ? onsoc_need_key() : 0;
	if (page->state == ONSOC_PAGE_LOST)
		return -ENOKEY;

	if (!err)
		err = in_window ? map_frame(vmf, region, index) : map_dram(vmf, region, index, page);
	onsoc_pager.faults += !err;
	onsoc_pager.damaged_pages += err == -EBADMSG;
	return err == -EKEYEXPIRED ? -EBUSY : err;
}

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
	/* Read before map() decides to wait, so that no wakeup is missed. */
	unsigned int wakeups = READ_ONCE(onsoc_pager.wakeups);
	unsigned long index;
	int err;

	if (!region)
		return VM_FAULT_SIGBUS;
	index = onsoc_view_index(view, vmf->address);

	/* Whatever may wait for memory comes before the mutex, page tables included. */
	if (!onsoc_region_reserve(region, index, GFP_KERNEL_ACCOUNT) ||
	    apply_to_page_range(vmf->vma->vm_mm, vmf->address, PAGE_SIZE, do_nothing, NULL))
		return VM_FAULT_OOM;

	err = map(vmf, region, index);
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
 * The kernel would make the PTE writable after the mutex is dropped. By then the
 * page may have been evicted and reloaded, and the write would not mark its frame
 * dirty. So the PTE is replaced here, under the mutex. If that fails, the write
 * faults again, and onsoc_fault() reports the error.
 */
vm_fault_t onsoc_first_write(struct vm_fault *vmf)
{
	const struct onsoc_view *view = vmf->vma->vm_private_data;

	zap_vma_ptes(vmf->vma, vmf->address, PAGE_SIZE);
	map(vmf, view->region, onsoc_view_index(view, vmf->address));
	return VM_FAULT_NOPAGE;
}
