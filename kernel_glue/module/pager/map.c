// SPDX-License-Identifier: GPL-2.0-only

#include "map.h"
#include "rekey.h"
#include "state.h"
#include "turn.h"
#include "window.h"

#define MOST_READ_AHEAD 16U

struct access {
	struct vm_area_struct *vma;
	struct onsoc_region *region;
	unsigned long address, index;
	bool write, ahead;
};

/* Dirty from the start: Arm cores that do not set that bit would fault again, and flush every TLB. */
static pgprot_t writable_protection(const struct vm_area_struct *vma)
{
	pgprot_t protection = vm_get_page_prot(vma->vm_flags);

	if (!(vma->vm_flags & VM_WRITE))
		return protection;
	return __pgprot(pte_val(pte_mkdirty(pfn_pte(0, protection))));
}

/* vm_page_prot itself never allows writing, so that the first write faults. */
static int insert(const struct access *access, unsigned long pfn, bool writable)
{
	struct vm_area_struct *vma = access->vma;
	pgprot_t protection = writable ? writable_protection(vma) : vma->vm_page_prot;

	return vmf_insert_pfn_prot(vma, access->address, pfn, protection) & VM_FAULT_ERROR ?
	       -EFAULT : 0;
}

static int map_dram(const struct access *access, struct onsoc_page *page)
{
	int err = 0;

	if (page->state == ONSOC_PAGE_SEALED)
		err = onsoc_region_open(access->region, access->index, page_address(page->dram));
	else
		onsoc_page_set_state(page, ONSOC_PAGE_PLAIN);
	return err ?: insert(access, page_to_pfn(page->dram), true);
}

static int map_frame(const struct access *access, struct onsoc_page *page)
{
	bool had_frame = page->frame;
	struct onsoc_frame *frame = onsoc_window_fetch(access->region, access->index, access->ahead);

	if (IS_ERR(frame))
		return PTR_ERR(frame);
	/* A page that was read and then written is spared the second fault, a few times. */
	if (had_frame && access->write && !frame->dirty) {
		page->expected_writes = 3;
	} else if (!had_frame && !access->write && page->expected_writes) {
		page->expected_writes--;
		frame->dirty = true;
	}
	frame->dirty |= access->write;
	return insert(access, PHYS_PFN(frame->page.physical), frame->dirty);
}

/* @key_error is for a page that needs the key. */
static int map_page(const struct access *access, struct onsoc_page *page, int key_error)
{
	bool in_window = onsoc_region_needs_frames(access->region) || page->frame;

	onsoc_page_assert_owned(page);
	if (onsoc_pager.paused || (in_window && !onsoc_frames_total()))
		return -EBUSY;
	if (page->state == ONSOC_PAGE_LOST)
		return -ENOKEY;
	if (key_error && (in_window || page->state == ONSOC_PAGE_SEALED))
		return key_error;
	return in_window ? map_frame(access, page) : map_dram(access, page);
}

/* Half as many pages as the run so far, in an eighth of the window and the same page table. */
static unsigned int pages_to_read_ahead(const struct access *access, unsigned int run)
{
	unsigned long end = pmd_addr_end(access->address, access->vma->vm_end);
	unsigned int count = min(run / 2, MOST_READ_AHEAD);

	if (onsoc_region_needs_frames(access->region))
		count = min(count, onsoc_window_size(access->region->process) / 8);
	return min_t(unsigned long, count, PHYS_PFN(end - access->address) - 1);
}

/* It stops at the first page that would take an allocation or a wait, or that fails. */
static void read_ahead(struct access access)
{
	struct onsoc_region *region = access.region;
	unsigned int run = 1, count;

	if (READ_ONCE(region->run_end) == access.index)
		run += min(READ_ONCE(region->run_length), 2 * MOST_READ_AHEAD);
	access.ahead = true;
	for (count = pages_to_read_ahead(&access, run); count; count--, run++) {
		unsigned long index = access.index + 1;
		struct onsoc_page *page = onsoc_tree_next(&region->tree, &index, index + 1);
		int err;

		if (!page || !onsoc_page_trylock(page))
			break;
		access.index = index;
		access.address += PAGE_SIZE;
		err = map_page(&access, page, 0);
		onsoc_page_unlock(page);
		if (err)
			break;
	}
	WRITE_ONCE(region->run_end, access.index + 1);
	WRITE_ONCE(region->run_length, run);
}

static int make_key_if_missing(void)
{
	if (onsoc_cipher_has_key())
		return 0;
	guard(rwsem_write)(&onsoc_pager.lock);
	return onsoc_pager.paused ? -EKEYEXPIRED : onsoc_need_key();
}

int onsoc_map(struct vm_fault *vmf, struct onsoc_region *region, unsigned long index)
{
	const struct access access = {
		.vma = vmf->vma, .region = region, .address = vmf->address, .index = index,
		.write = vmf->flags & FAULT_FLAG_WRITE,
	};
	struct onsoc_page *page = onsoc_tree_page(&region->tree, index);
	int key_error, err;

	if (onsoc_region_needs_frames(region))
		onsoc_turn_arrive();
	key_error = make_key_if_missing();
	guard(rwsem_read)(&onsoc_pager.lock);
	scoped_guard(onsoc_page, page)
		err = map_page(&access, page, key_error);
	if (err == -EBADMSG)
		atomic64_inc(&onsoc_pager.damaged_pages);
	if (err)
		return err == -EKEYEXPIRED ? -EBUSY : err;

	atomic64_inc(&onsoc_pager.faults);
	if (!key_error && !(vmf->flags & FAULT_FLAG_MKWRITE))
		read_ahead(access);
	return 0;
}
