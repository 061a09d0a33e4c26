// SPDX-License-Identifier: GPL-2.0-only

#include <linux/uaccess.h>

#include "copies.h"
#include "lifetime.h"
#include "mapping.h"
#include "state.h"

int onsoc_copies_begin(struct onsoc_copies *copies)
{
	if (onsoc_pager_lock_unpaused())
		return -EINTR;
	atomic_inc(&onsoc_pager.adoptions);
	up_write(&onsoc_pager.lock);
	xa_init(&copies->pages);
	return 0;
}

void onsoc_copies_end(struct onsoc_copies *copies)
{
	unsigned long index;
	struct page *dram;

	xa_for_each(&copies->pages, index, dram)
		onsoc_wipe_and_free(dram);
	xa_destroy(&copies->pages);
	atomic_dec(&onsoc_pager.adoptions);
}

int onsoc_copies_read(struct onsoc_copies *copies, unsigned long start, unsigned long end)
{
	for (unsigned long address = start; address < end; address += PAGE_SIZE) {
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
		      xa_insert(&copies->pages, PHYS_PFN(address - start), dram, GFP_KERNEL);
		if (err) {
			onsoc_wipe_and_free(dram);
			return err;
		}
	}
	return 0;
}

int onsoc_copies_install(struct onsoc_copies *copies, struct vm_area_struct *vma,
			 unsigned long start, unsigned long end)
{
	unsigned long index, first = onsoc_view_index(vma->vm_private_data, start);
	struct onsoc_region *region = onsoc_mapping_region(vma);
	struct page *dram;
	int err = 0;

	xa_for_each(&copies->pages, index, dram) {
		if (!onsoc_tree_reserve(&region->tree, first + index, GFP_KERNEL_ACCOUNT))
			return -ENOMEM;
	}
	onsoc_mapping_discard(vma, start, end);
	xa_for_each(&copies->pages, index, dram) {
		xa_erase(&copies->pages, index);
		err = onsoc_region_install(region, first + index, dram) ?: err;
		cond_resched();
	}
	return err;
}
