// SPDX-License-Identifier: GPL-2.0-only
/* Checks what user space asks of the pager. <onsoc/ioctl.h> describes it. */

#include <linux/slab.h>
#include <linux/uaccess.h>

#include "adopt.h"
#include "advice.h"
#include "arch.h"
#include "counters.h"
#include "device.h"
#include "exec_guard.h"
#include "frames.h"
#include "mapping.h"
#include "pin.h"

int onsoc_pager_open(struct inode *inode, struct file *file)
{
	file->private_data = NULL;
	return 0;
}

int onsoc_pager_release(struct inode *inode, struct file *file)
{
	kfree(file->private_data);
	return 0;
}

int onsoc_pager_mmap(struct file *file, struct vm_area_struct *vma)
{
	const struct onsoc_options *options = READ_ONCE(file->private_data);

	if (!(vma->vm_flags & VM_SHARED) || vma->vm_pgoff)
		return -EINVAL;
	/* Nothing would keep the instruction cache in step with a frame. */
	if (vma->vm_flags & VM_EXEC)
		return -EACCES;
	vm_flags_mod(vma, VM_PFNMAP | VM_IO | VM_DONTEXPAND | VM_DONTDUMP, VM_MAYEXEC);

	if (options && (options->flags & ONSOC_OPTION_PIN))
		return onsoc_pin_create(vma);
	return onsoc_mapping_create(vma, options);
}

static int check_options(const struct onsoc_options *options)
{
	const u32 need_sram = ONSOC_OPTION_ALWAYS | ONSOC_OPTION_PIN;
	const u32 known = need_sram | ONSOC_OPTION_POPULATE | ONSOC_OPTION_PROCESS;

	if ((options->flags & ~known) || options->integrity > ONSOC_INTEGRITY_TREE ||
	    options->reserved)
		return -EINVAL;
	if ((options->flags & ONSOC_OPTION_PIN) && options->flags != ONSOC_OPTION_PIN)
		return -EINVAL;
	if (options->frames && options->frames < onsoc_pages_per_instruction())
		return -ERANGE;
	if (((options->flags & need_sram) && !onsoc_frames_total()) ||
	    options->integrity > onsoc_best_integrity())
		return -ENODEV;
	return 0;
}

static int configure(struct file *file, const struct onsoc_options __user *argument)
{
	struct onsoc_options *options = memdup_user(argument, sizeof(*options));
	int err;

	if (IS_ERR(options))
		return PTR_ERR(options);
	err = check_options(options) ?: cmpxchg(&file->private_data, NULL, options) ? -EBUSY : 0;
	if (err)
		kfree(options);
	return err;
}

static int get_span(struct onsoc_span *span, const struct onsoc_range __user *argument)
{
	struct onsoc_range range;

	if (copy_from_user(&range, argument, sizeof(range)))
		return -EFAULT;
	if (range.address >= TASK_SIZE || !PAGE_ALIGNED(range.address))
		return -EINVAL;
	span->start = range.address;
	span->end = PAGE_ALIGN(span->start + min_t(u64, range.size, TASK_SIZE - span->start));
	return 0;
}

static int get_extent(struct onsoc_span span, struct onsoc_range __user *result)
{
	int kind = onsoc_advice_extent(&span);
	u64 size = span.end - span.start;

	return kind >= 0 && copy_to_user(&result->size, &size, sizeof(size)) ? -EFAULT : kind;
}

static int act_on_range(struct file *file, unsigned int command,
			struct onsoc_range __user *argument)
{
	const struct onsoc_options *options = READ_ONCE(file->private_data);
	struct onsoc_span span;
	int err = get_span(&span, argument);

	if (err)
		return err;
	switch (command) {
	case ONSOC_IOC_DISCARD:
		return onsoc_advice_discard(span);
	case ONSOC_IOC_PROTECTION:
		return onsoc_advice_protection(span.start);
	case ONSOC_IOC_EXTENT:
		return get_extent(span, argument);
	case ONSOC_IOC_WIPEONFORK:
		return onsoc_advice_wipeonfork(span);
	case ONSOC_IOC_DOFORK:
		return onsoc_advice_dofork(span);
	}
	if (options && (options->flags & (ONSOC_OPTION_PIN | ONSOC_OPTION_POPULATE)))
		return -EINVAL;
	return onsoc_adopt(file, span.start, span.end);
}

static int inherit(const struct onsoc_move __user *move)
{
	struct onsoc_span from, to;

	return get_span(&from, &move->from) ?: get_span(&to, &move->to) ?:
	       onsoc_advice_inherit(from, to);
}

long onsoc_pager_ioctl(struct file *file, unsigned int command, void __user *argument)
{
	switch (command) {
	case ONSOC_IOC_CONFIGURE:
		return configure(file, argument);
	case ONSOC_IOC_ADOPT:
	case ONSOC_IOC_DISCARD:
	case ONSOC_IOC_PROTECTION:
	case ONSOC_IOC_EXTENT:
	case ONSOC_IOC_WIPEONFORK:
	case ONSOC_IOC_DOFORK:
		return act_on_range(file, command, argument);
	case ONSOC_IOC_INHERIT:
		return inherit(argument);
	case ONSOC_IOC_GUARD_EXEC:
		return onsoc_guard_exec();
	}
	return -ENOTTY;
}
