// SPDX-License-Identifier: GPL-2.0-only

#include <linux/file.h>
#include <linux/mman.h>
#include <linux/sched/signal.h>
#include <linux/sizes.h>

#include "advice.h"
#include "copies.h"
#include "mapping.h"

/* Bounds the memory that rereading takes, and how long it holds off a pause. */
#define REREAD_STEP SZ_1M

/* The start of a span, for as long as it is of one kind and, if protected, in one VMA. */
struct extent {
	enum onsoc_extent kind;
	unsigned long end;
	struct vm_area_struct *vma;
	/* Of a file extent. It holds no reference. */
	struct onsoc_origin origin;
};

static struct extent protected_extent(struct vm_area_struct *vma, struct onsoc_span span)
{
	const struct onsoc_origin *origin = &onsoc_mapping_region(vma)->origin;
	unsigned long index = onsoc_view_index(vma->vm_private_data, span.start);
	unsigned long pages = PHYS_PFN(min(span.end, vma->vm_end) - span.start);
	struct extent extent = { .kind = ONSOC_EXTENT_ANONYMOUS, .vma = vma };

	if (index < origin->pages) {
		pages = min(pages, origin->pages - index);
		extent.kind = ONSOC_EXTENT_FILE;
		extent.origin = (struct onsoc_origin){ origin->file, origin->offset + index, pages };
	}
	extent.end = span.start + pages * PAGE_SIZE;
	return extent;
}

static struct extent find_extent(struct onsoc_span span)
{
	struct vm_area_struct *vma;

	VMA_ITERATOR(vmi, current->mm, span.start);

	mmap_assert_locked(current->mm);
	for_each_vma_range(vmi, vma, span.end) {
		if (!onsoc_mapping_region(vma))
			continue;
		if (vma->vm_start <= span.start)
			return protected_extent(vma, span);
		span.end = vma->vm_start;
		break;
	}
	return (struct extent){ .kind = ONSOC_EXTENT_UNPROTECTED, .end = span.end };
}

int onsoc_advice_extent(struct onsoc_span *span)
{
	struct extent extent;

	if (span->start == span->end)
		return -EINVAL;
	mmap_read_lock(current->mm);
	extent = find_extent(*span);
	mmap_read_unlock(current->mm);
	span->end = extent.end;
	return extent.kind;
}

int onsoc_advice_protection(unsigned long address)
{
	struct mm_struct *mm = current->mm;
	struct vm_area_struct *vma;
	int protection = -EINVAL;

	mmap_read_lock(mm);
	vma = vma_lookup(mm, address);
	if (vma && onsoc_mapping_region(vma))
		protection = (vma->vm_flags & VM_READ ? PROT_READ : 0) |
			     (vma->vm_flags & VM_WRITE ? PROT_WRITE : 0);
	mmap_read_unlock(mm);
	return protection;
}

/* Through a mapping, which works for every file that the program could map. */
static int read_origin(struct onsoc_copies *copies, const struct onsoc_origin *origin)
{
	const struct inode *inode = file_inode(origin->file);
	unsigned long address, size = origin->pages * PAGE_SIZE;
	loff_t offset = (loff_t)origin->offset << PAGE_SHIFT;
	int err;

	if (S_ISREG(inode->i_mode))
		size = clamp_t(loff_t, i_size_read(inode) - offset, 0, size);
	if (!size)
		return 0;
	/* vm_mmap() takes no larger offset. */
	if (offset != (unsigned long)offset)
		return -EOVERFLOW;
	address = vm_mmap(origin->file, 0, size, PROT_READ, MAP_PRIVATE, offset);
	if (IS_ERR_VALUE(address))
		return address;
	err = onsoc_copies_read(copies, address, address + size);
	vm_munmap(address, size);
	return err;
}

/* -EAGAIN if another thread has changed the mapping since @origin was found. */
static int install_origin(struct onsoc_copies *copies, struct onsoc_span span,
			  const struct onsoc_origin *origin)
{
	struct extent now;
	int err = -EAGAIN;

	if (mmap_write_lock_killable(current->mm))
		return -EINTR;
	now = find_extent(span);
	if (now.origin.file == origin->file && now.origin.offset == origin->offset &&
	    now.end == span.end)
		err = onsoc_copies_install(copies, now.vma, span.start, span.end);
	mmap_write_unlock(current->mm);
	return err;
}

/* The file is read first, so that no thread sees zeros in between. */
static int reread(struct onsoc_span span, const struct onsoc_origin *origin)
{
	struct onsoc_copies copies;
	int err = onsoc_copies_begin(&copies);

	if (err)
		return err;
	err = read_origin(&copies, origin) ?: install_origin(&copies, span, origin);
	onsoc_copies_end(&copies);
	return err;
}

/* Discards the start of @span, and takes that off it. */
static int discard_extent(struct onsoc_span *span)
{
	struct extent extent;
	int err = 0;

	if (mmap_write_lock_killable(current->mm))
		return -EINTR;
	extent = find_extent(*span);
	if (extent.kind == ONSOC_EXTENT_ANONYMOUS)
		onsoc_mapping_discard(extent.vma, span->start, extent.end);
	else if (extent.kind == ONSOC_EXTENT_FILE)
		get_file(extent.origin.file);
	else
		err = -EINVAL;
	mmap_write_unlock(current->mm);

	if (extent.kind == ONSOC_EXTENT_FILE) {
		extent.origin.pages = min(extent.origin.pages, PHYS_PFN(REREAD_STEP));
		extent.end = span->start + extent.origin.pages * PAGE_SIZE;
		err = reread((struct onsoc_span){ span->start, extent.end }, &extent.origin);
		fput(extent.origin.file);
	}
	if (!err)
		span->start = extent.end;
	return err;
}

int onsoc_advice_discard(struct onsoc_span span)
{
	int err = 0;

	while (!err && span.start < span.end)
		err = fatal_signal_pending(current) ? -EINTR : discard_extent(&span);
	return err;
}

static int change_fork_flags(struct onsoc_span span, vm_flags_t set, vm_flags_t clear)
{
	struct vm_area_struct *vma;
	int err = 0;

	if (mmap_write_lock_killable(current->mm))
		return -EINTR;
	vma = onsoc_mapping_exactly(span.start, span.end);
	/* As in Linux, only anonymous memory can be wiped. */
	if (!vma || ((set & VM_WIPEONFORK) && protected_extent(vma, span).kind == ONSOC_EXTENT_FILE))
		err = -EINVAL;
	else
		vm_flags_mod(vma, set, clear);
	mmap_write_unlock(current->mm);
	return err;
}

int onsoc_advice_wipeonfork(struct onsoc_span span)
{
	return change_fork_flags(span, VM_WIPEONFORK, 0);
}

int onsoc_advice_dofork(struct onsoc_span span)
{
	return change_fork_flags(span, 0, VM_DONTCOPY);
}

int onsoc_advice_inherit(struct onsoc_span from, struct onsoc_span to)
{
	unsigned long size = to.end - to.start, kept = min(from.end - from.start, size);
	struct extent old;
	bool grows_in_file;
	int err = -EINVAL;

	if (!kept)
		return err;
	if (mmap_write_lock_killable(current->mm))
		return -EINTR;
	old = find_extent(from);
	grows_in_file = old.kind == ONSOC_EXTENT_FILE && old.end == from.end;
	if (grows_in_file)
		old.origin.pages = PHYS_PFN(size);
	if (old.vma)
		err = onsoc_mapping_inherit(to.start, to.end, old.vma->vm_flags & ONSOC_FORK_FLAGS,
					    &old.origin);
	mmap_write_unlock(current->mm);
	to.start += kept;
	return err || !grows_in_file ? err : onsoc_advice_discard(to);
}
