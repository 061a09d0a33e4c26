// SPDX-License-Identifier: GPL-2.0-only
/*
 * Moves a process's ordinary memory into the pager, at the same addresses. Only
 * the kernel can do that to the stack and the data that the caller is running on.
 */

#include <linux/file.h>
#include <linux/highmem.h>
#include <linux/mman.h>
#include <linux/sched/signal.h>
#include <linux/sizes.h>

#include "adopt.h"
#include "arch.h"
#include "copies.h"
#include "mapping.h"

/* A protected stack cannot grow, so it gets all the room that it may ever need. */
#define LARGEST_STACK	SZ_256M
#define STACK_GUARD	SZ_1M

/* What becomes one region: at most one mapping of a file, then anonymous ones, as data and bss. */
struct area {
	/* The memory that exists, and the start of the mapping that replaces it. */
	unsigned long start, end, new_start;
	vm_flags_t fork_flags;
	struct onsoc_origin origin;
	bool has_contents;
};

static unsigned long stack_bottom(const struct vm_area_struct *stack, unsigned long free_from)
{
	unsigned long size = PAGE_ALIGN(min_t(unsigned long, rlimit(RLIMIT_STACK), LARGEST_STACK));
	unsigned long bottom = stack->vm_end - min(size, stack->vm_end);

	return min(max(bottom, free_from + STACK_GUARD), stack->vm_start);
}

/* A device's pages cannot be wiped. They stay where they are, and count as stray. */
static bool is_private_data(const struct vm_area_struct *vma)
{
	return (vma->vm_flags & (VM_WRITE | VM_MAYSHARE | VM_IO | VM_PFNMAP)) == VM_WRITE;
}

static bool continues(const struct area *area, struct vm_area_struct *vma)
{
	return is_private_data(vma) && vma->vm_start == area->end && vma_is_anonymous(vma) &&
	       (vma->vm_flags & (ONSOC_FORK_FLAGS | VM_GROWSDOWN)) == area->fork_flags;
}

static void begin_area(struct area *area, struct vm_area_struct *vma, unsigned long start,
		       unsigned long end, unsigned long free_from)
{
	area->start = max(start, vma->vm_start);
	area->new_start = area->start;
	if ((vma->vm_flags & VM_GROWSDOWN) && area->start == vma->vm_start)
		area->new_start = stack_bottom(vma, free_from);
	area->fork_flags = vma->vm_flags & ONSOC_FORK_FLAGS;
	if (!vma_is_anonymous(vma) && vma->vm_file)
		area->origin = (struct onsoc_origin){
			.file = get_file(vma->vm_file),
			.offset = vma->vm_pgoff + PHYS_PFN(area->start - vma->vm_start),
			.pages = PHYS_PFN(min(end, vma->vm_end) - area->start),
		};
}

/* The first area in a range, or -ENOENT. The caller puts its file, whatever the result. */
static int find_area(struct area *area, unsigned long start, unsigned long end)
{
	struct mm_struct *mm = current->mm;
	unsigned long free_from = start;
	struct vm_area_struct *vma;
	int err = -ENOENT;

	VMA_ITERATOR(vmi, mm, start);

	*area = (struct area){};
	mmap_read_lock(mm);
	for_each_vma_range(vmi, vma, end) {
		if (!err && !continues(area, vma))
			break;
		if (!is_private_data(vma)) {
			free_from = vma->vm_end;
			continue;
		}
		if (vma->vm_flags & VM_EXEC) {
			err = -ENOEXEC;
			break;
		}
		if (err)
			begin_area(area, vma, start, end, free_from);
		area->end = min(end, vma->vm_end);
		area->has_contents |= !vma_is_anonymous(vma) || vma->anon_vma ||
				      (vma->vm_flags & VM_UFFD_MISSING);
		err = 0;
	}
	mmap_read_unlock(mm);
	return err;
}

/* The kernel frees pages without wiping them. */
static int wipe_original(unsigned long address)
{
	struct page *page;
	void *memory;

	if (pin_user_pages_fast(address, 1, FOLL_WRITE, &page) != 1)
		return -EFAULT;
	memory = kmap_local_page(page);
	memzero_explicit(memory, PAGE_SIZE);
	onsoc_write_back(memory, PFN_PHYS(page_to_pfn(page)), PAGE_SIZE);
	kunmap_local(memory);
	unpin_user_page(page);
	return 0;
}

static int replace_area(struct file *device, const struct area *area, struct onsoc_copies *copies)
{
	unsigned long index, address;
	struct page *dram;
	int err;

	xa_for_each(&copies->pages, index, dram) {
		if (wipe_original(area->start + index * PAGE_SIZE))
			return -EFAULT;
		cond_resched();
	}
	address = vm_mmap(device, area->new_start, area->end - area->new_start,
			  PROT_READ | PROT_WRITE, MAP_SHARED | MAP_FIXED | MAP_NORESERVE, 0);
	if (IS_ERR_VALUE(address))
		return address;

	/* Another thread may have mapped something else there since. */
	mmap_write_lock(current->mm);
	err = onsoc_mapping_inherit(address, area->end, area->fork_flags, &area->origin) ?:
	      onsoc_copies_install(copies, onsoc_mapping_exactly(address, area->end), area->start,
				   area->end);
	mmap_write_unlock(current->mm);
	return err;
}

static int adopt_area(struct file *device, const struct area *area)
{
	struct onsoc_copies copies;
	int err = onsoc_copies_begin(&copies);

	if (err)
		return err;
	if (area->has_contents)
		err = onsoc_copies_read(&copies, area->start, area->end);
	if (!err) {
		err = replace_area(device, area, &copies);
		/* As with a failed exec, there is nothing left to return to. */
		if (err && !fatal_signal_pending(current)) {
			pr_err_ratelimited("killing %s[%d]: moving its memory failed with %pe\n",
					   current->comm, task_pid_nr(current), ERR_PTR(err));
			force_sig(SIGKILL);
		}
	}
	onsoc_copies_end(&copies);
	return err;
}

int onsoc_adopt(struct file *device, unsigned long start, unsigned long end)
{
	struct area area;
	int err = 0;

	if (!(device->f_mode & FMODE_READ) || !(device->f_mode & FMODE_WRITE))
		return -EACCES;
	for (; !err && start < end; start = area.end) {
		err = find_area(&area, start, end);
		if (err == -ENOENT)
			return 0;
		err = err ?: adopt_area(device, &area);
		if (area.origin.file)
			fput(area.origin.file);
	}
	return err;
}
