// SPDX-License-Identifier: GPL-2.0-only
/* Pinned mappings: frames that are never evicted. They cannot be split or inherited. */

#include <linux/capability.h>
#include <linux/module.h>
#include <linux/slab.h>

#include "arch.h"
#include "pin.h"
#include "quota.h"
#include "state.h"
#include "window.h"

static unsigned int pin_limit = 4;
module_param(pin_limit, uint, 0644);
MODULE_PARM_DESC(pin_limit, "The pages that a user without CAP_IPC_LOCK may pin (default: 4)");

struct pin {
	struct list_head node;
	kuid_t user;
	/* Two while mremap() moves it. */
	unsigned int views;
	unsigned int count;
	struct onsoc_frame *frames[];
};

static LIST_HEAD(pins);

/* The frames that @user has pinned, or that all users have for INVALID_UID. */
static unsigned int pinned_by(kuid_t user)
{
	unsigned int count = 0;
	const struct pin *pin;

	onsoc_pager_assert_exclusive();
	list_for_each_entry(pin, &pins, node) {
		if (!uid_valid(user) || uid_eq(pin->user, user))
			count += pin->count;
	}
	return count;
}

unsigned int onsoc_pinned_frames(void)
{
	return pinned_by(INVALID_UID);
}

static void release_frames(struct pin *pin)
{
	while (pin->count)
		onsoc_frame_release(pin->frames[--pin->count]);
}

static void open_pin(struct vm_area_struct *vma)
{
	struct pin *pin = vma->vm_private_data;

	pin->views++;
}

static void close_pin(struct vm_area_struct *vma)
{
	struct pin *pin = vma->vm_private_data;

	if (--pin->views)
		return;
	scoped_guard(rwsem_write, &onsoc_pager.lock) {
		release_frames(pin);
		list_del(&pin->node);
	}
	kfree(pin);
}

static int refuse_split(struct vm_area_struct *vma, unsigned long address)
{
	return -EINVAL;
}

static vm_fault_t map_pinned(struct vm_fault *vmf)
{
	const struct pin *pin = vmf->vma->vm_private_data;

	return vmf_insert_pfn(vmf->vma, vmf->address,
			      PHYS_PFN(pin->frames[vmf->pgoff]->page.physical));
}

static const struct vm_operations_struct pin_operations = {
	.open = open_pin,
	.close = close_pin,
	.may_split = refuse_split,
	.fault = map_pinned,
};

static int take_frames(struct pin *pin, unsigned int count, bool limited)
{
	guard(rwsem_write)(&onsoc_pager.lock);
	if (onsoc_pinned_frames() + count + onsoc_pages_per_instruction() > onsoc_frames_total() ||
	    (limited && pinned_by(pin->user) + count > READ_ONCE(pin_limit)))
		return -ENOMEM;

	while (pin->count < count) {
		struct onsoc_frame *frame = onsoc_window_give_up_frame();

		if (IS_ERR(frame)) {
			release_frames(pin);
			return PTR_ERR(frame);
		}
		pin->frames[pin->count++] = frame;
	}
	list_add(&pin->node, &pins);
	return 0;
}

int onsoc_pin_create(struct vm_area_struct *vma)
{
	struct pin *pin;
	int err;

	if (vma_pages(vma) > onsoc_frames_total())
		return -ENOMEM;
	pin = kzalloc(struct_size(pin, frames, vma_pages(vma)), GFP_KERNEL_ACCOUNT);
	if (!pin)
		return -ENOMEM;
	pin->user = onsoc_payer();
	pin->views = 1;
	err = take_frames(pin, vma_pages(vma), !capable(CAP_IPC_LOCK));
	if (err) {
		kfree(pin);
		return err;
	}
	vm_flags_set(vma, VM_DONTCOPY);
	vma->vm_private_data = pin;
	vma->vm_ops = &pin_operations;
	return 0;
}
