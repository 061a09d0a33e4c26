// SPDX-License-Identifier: GPL-2.0-only
/*
 * A frame has no struct page, so these are PFN mappings, which must be shared
 * ones. That also keeps everything that pins or reads pages away from them: DMA,
 * swap, core dumps and /proc/PID/mem. What makes them private is that fork copies.
 */

#include <linux/mman.h>
#include <linux/sizes.h>
#include <linux/slab.h>

#include "fault.h"
#include "lifetime.h"
#include "mapping.h"
#include "state.h"

static unsigned long first_index(const struct onsoc_view *view)
{
	return onsoc_view_index(view, view->vma->vm_start);
}

/* vm_operations_struct's ->open() cannot fail, so neither can this. */
static void add_view(struct vm_area_struct *vma, struct onsoc_region *region)
{
	struct onsoc_view *view = kmalloc(sizeof(*view), GFP_KERNEL_ACCOUNT | __GFP_NOFAIL);

	mmap_assert_write_locked(vma->vm_mm);
	*view = (struct onsoc_view){ .vma = vma, .region = region };
	if (region)
		list_add(&view->node, &region->views);
	atomic_long_add(sizeof(*view), &onsoc_pager.metadata_bytes);
	vma->vm_private_data = view;
}

static struct onsoc_region *copy_for_child(const struct onsoc_view *parent, struct mm_struct *mm)
{
	struct vm_area_struct *vma = parent->vma;
	unsigned long count = vma->vm_flags & VM_WIPEONFORK ? 0 : vma_pages(vma);
	struct onsoc_region *region;

	/* This stops the other threads' writes, and leaves fork no page table entry to copy. */
	if (count)
		zap_vma_ptes(vma, vma->vm_start, vma->vm_end - vma->vm_start);
	region = onsoc_region_fork(parent->region, mm, first_index(parent), count);
	if (!region && !fatal_signal_pending(current))
		pr_err_ratelimited("%s[%d] forks, but its protected memory cannot be copied\n",
				   current->comm, task_pid_nr(current));
	return region;
}

/* Called when a VMA is split, moved or forked. @vma still points to the original's view. */
static void open_view(struct vm_area_struct *vma)
{
	const struct onsoc_view *original = vma->vm_private_data;

	if (original->region && original->vma->vm_mm != vma->vm_mm)
		add_view(vma, copy_for_child(original, vma->vm_mm));
	else
		add_view(vma, original->region);
}

/* mremap() opens the new VMA before it closes the old one. */
static bool has_moved(const struct onsoc_view *view)
{
	const struct onsoc_view *other;

	list_for_each_entry(other, &view->region->views, node) {
		if (in_range(view->vma->vm_pgoff, other->vma->vm_pgoff, vma_pages(other->vma)))
			return true;
	}
	return false;
}

static void close_view(struct vm_area_struct *vma)
{
	struct onsoc_view *view = vma->vm_private_data;
	struct onsoc_region *region = view->region;

	if (region) {
		list_del(&view->node);
		if (list_empty(&region->views))
			onsoc_region_destroy(region);
		else if (!has_moved(view))
			onsoc_region_discard(region, first_index(view), vma_pages(vma));
	}
	atomic_long_sub(sizeof(*view), &onsoc_pager.metadata_bytes);
	kfree(view);
}

static const struct vm_operations_struct mapping_operations = {
	.open = open_view,
	.close = close_view,
	.fault = onsoc_fault,
	.pfn_mkwrite = onsoc_first_write,
};

struct onsoc_region *onsoc_mapping_region(const struct vm_area_struct *vma)
{
	const struct onsoc_view *view = vma->vm_private_data;

	mmap_assert_locked(vma->vm_mm);
	return vma->vm_ops == &mapping_operations ? view->region : NULL;
}

struct vm_area_struct *onsoc_mapping_exactly(unsigned long start, unsigned long end)
{
	struct vm_area_struct *vma = find_exact_vma(current->mm, start, end);

	return vma && onsoc_mapping_region(vma) ? vma : NULL;
}

int onsoc_mapping_inherit(unsigned long start, unsigned long end, vm_flags_t fork_flags,
			  const struct onsoc_origin *origin)
{
	struct vm_area_struct *vma = onsoc_mapping_exactly(start, end);
	struct onsoc_region *region = vma ? onsoc_mapping_region(vma) : NULL;

	if (!region || region->pages != vma_pages(vma) || region->origin.file)
		return -EINVAL;
	vm_flags_set(vma, fork_flags);
	onsoc_region_set_origin(region, origin);
	return 0;
}

void onsoc_mapping_discard(struct vm_area_struct *vma, unsigned long start, unsigned long end)
{
	const struct onsoc_view *view = vma->vm_private_data;

	/* That keeps faults out. */
	mmap_assert_write_locked(vma->vm_mm);
	zap_vma_ptes(vma, start, end - start);
	onsoc_region_discard(view->region, onsoc_view_index(view, start), PHYS_PFN(end - start));
}

static int populate(struct onsoc_region *region)
{
	const gfp_t without_oom_killer = GFP_KERNEL_ACCOUNT | __GFP_RETRY_MAYFAIL | __GFP_NOWARN;

	for (unsigned long index = 0; index < region->pages; index++) {
		if (!onsoc_region_reserve(region, index, without_oom_killer) ||
		    fatal_signal_pending(current))
			return -ENOMEM;
		cond_resched();
	}
	return 0;
}

/*
 * Protected memory cannot be swapped, so it is not overcommitted. The headroom keeps
 * a mapping that only just fits from waking the OOM killer when it is filled.
 */
static bool is_too_large(struct vm_area_struct *vma)
{
	unsigned long headroom = min(totalram_pages() / 16, PHYS_PFN(SZ_64M));

	return (vma->vm_flags & (VM_WRITE | VM_NORESERVE)) == VM_WRITE &&
	       vma_pages(vma) + headroom > si_mem_available();
}

int onsoc_mapping_create(struct vm_area_struct *vma, const struct onsoc_options *options)
{
	struct onsoc_region *region;

	if (is_too_large(vma))
		return -ENOMEM;
	region = onsoc_region_create(vma, options);
	if (!region)
		return -ENOMEM;
	if (options && (options->flags & ONSOC_OPTION_POPULATE) && populate(region)) {
		onsoc_region_destroy(region);
		return -ENOMEM;
	}
	vma->vm_pgoff = region->base;
	vma->vm_ops = &mapping_operations;
	add_view(vma, region);
	return 0;
}
