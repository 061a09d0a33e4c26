// SPDX-License-Identifier: GPL-2.0-only
/*
 * Moves a process's ordinary memory into the pager, at the same addresses. Only
 * the kernel can do that to the stack and the data that the caller is running on.
 */

#include <linux/mman.h>
#include <linux/sched/signal.h>
#include <linux/sizes.h>
#include <linux/uaccess.h>
#include <linux/xarray.h>

#include "adopt.h"
#include "lifetime.h"
#include "mapping.h"
#include "state.h"

/* A protected stack cannot grow, so it gets all the room that it may ever need. */
#define LARGEST_STACK	SZ_256M
#define STACK_GUARD	SZ_1M

struct area {
	/* The memory that exists, and the start of the mapping that replaces it. */
	unsigned long start, end, new_start;
};

static unsigned long stack_bottom(const struct vm_area_struct *stack, unsigned long free_from)
{
	unsigned long size = PAGE_ALIGN(min_t(unsigned long, rlimit(RLIMIT_STACK), LARGEST_STACK));
	unsigned long bottom = stack->vm_end - min(size, stack->vm_end);

	return min(max(bottom, free_from + STACK_GUARD), stack->vm_start);
}

static bool is_private_data(const struct vm_area_struct *vma)
{
	return (vma->vm_flags & (VM_WRITE | VM_MAYSHARE)) == VM_WRITE;
}

/* The first run of private writable memory in a range, such as data and bss. -ENOENT if none. */
static int find_area(struct area *area, unsigned long start, unsigned long end)
{
	struct mm_struct *mm = current->mm;
	unsigned long free_from = start;
	struct vm_area_struct *vma;
	int err = -ENOENT;

	VMA_ITERATOR(vmi, mm, start);

	mmap_read_lock(mm);
	for_each_vma_range(vmi, vma, end) {
		bool is_stack = vma->vm_flags & VM_GROWSDOWN;

		if (!err && (!is_private_data(vma) || vma->vm_start != area->end || is_stack))
			break;
		if (!is_private_data(vma)) {
			free_from = vma->vm_end;
			continue;
		}
		if (vma->vm_flags & VM_EXEC) {
			err = -ENOEXEC;
			break;
		}
		if (err) {
			area->start = max(start, vma->vm_start);
			area->new_start = area->start;
			if (is_stack && area->start == vma->vm_start)
				area->new_start = stack_bottom(vma, free_from);
		}
		area->end = min(end, vma->vm_end);
		err = 0;
	}
	mmap_read_unlock(mm);
	return err;
}

/* @copies gets each page that is not all zeros, by its index in the new mapping. */
static int copy_area(const struct area *area, struct xarray *copies)
{
	for (unsigned long address = area->start; address < area->end; address += PAGE_SIZE) {
		const void __user *original = (void __user *)address;
		int zeros = check_zeroed_user(original, PAGE_SIZE);
		struct page *dram;
		int err;

		cond_resched();
		if (zeros < 0)
			return zeros;
		if (zeros)
			continue;
		dram = alloc_page(GFP_KERNEL_ACCOUNT);
		if (!dram)
			return -ENOMEM;
		err = copy_from_user(page_address(dram), original, PAGE_SIZE) ? -EFAULT :
		      xa_insert(copies, PHYS_PFN(address - area->new_start), dram, GFP_KERNEL);
		if (err) {
			onsoc_wipe_and_free(dram);
			return err;
		}
	}
	return 0;
}

/* The kernel frees pages without wiping them. */
static int wipe_originals(const struct area *area, struct xarray *copies)
{
	unsigned long index;
	struct page *dram;

	xa_for_each(copies, index, dram) {
		if (clear_user((void __user *)area->new_start + index * PAGE_SIZE, PAGE_SIZE))
			return -EFAULT;
		cond_resched();
	}
	return 0;
}

static int install_copies(const struct area *area, struct xarray *copies)
{
	struct mm_struct *mm = current->mm;
	struct onsoc_region *region;
	struct vm_area_struct *vma;
	unsigned long index;
	struct page *dram;
	int err = 0;

	/* Another thread may have mapped something else there since. */
	mmap_write_lock(mm);
	vma = find_exact_vma(mm, area->new_start, area->end);
	region = vma ? onsoc_mapping_region(vma) : NULL;
	if (!region || region->pages != vma_pages(vma))
		err = -EBUSY;
	xa_for_each(copies, index, dram) {
		if (err)
			break;
		xa_erase(copies, index);
		err = onsoc_region_install(region, index, dram);
		cond_resched();
	}
	mmap_write_unlock(mm);
	return err;
}

static int replace_area(struct file *device, const struct area *area, struct xarray *copies)
{
	int err = wipe_originals(area, copies);
	unsigned long address;

	if (err)
		return err;
	address = vm_mmap(device, area->new_start, area->end - area->new_start,
			  PROT_READ | PROT_WRITE, MAP_SHARED | MAP_FIXED | MAP_NORESERVE, 0);
	return IS_ERR_VALUE(address) ? address : install_copies(area, copies);
}

static int adopt_area(struct file *device, const struct area *area)
{
	struct xarray copies;
	unsigned long index;
	struct page *dram;
	int err;

	xa_init(&copies);
	err = copy_area(area, &copies);
	if (!err) {
		err = replace_area(device, area, &copies);
		/* As with a failed exec, there is nothing left to return to. */
		if (err && !fatal_signal_pending(current)) {
			pr_err_ratelimited("killing %s[%d]: moving its memory failed with %pe\n",
					   current->comm, task_pid_nr(current), ERR_PTR(err));
			force_sig(SIGKILL);
		}
	}
	xa_for_each(&copies, index, dram)
		onsoc_wipe_and_free(dram);
	xa_destroy(&copies);
	return err;
}

static int adopt_range(struct file *device, unsigned long start, unsigned long end)
{
	struct area area;

	for (; start < end; start = area.end) {
		int err = find_area(&area, start, end);

		if (err == -ENOENT)
			break;
		err = err ?: adopt_area(device, &area);
		if (err)
			return err;
	}
	return 0;
}

int onsoc_adopt(struct file *device, unsigned long start, unsigned long end)
{
	int err;

	if (!(device->f_mode & FMODE_READ) || !(device->f_mode & FMODE_WRITE))
		return -EACCES;
	atomic_inc(&onsoc_pager.adoptions);
	err = adopt_range(device, start, end);
	atomic_dec(&onsoc_pager.adoptions);
	return err;
}
