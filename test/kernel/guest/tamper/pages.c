// SPDX-License-Identifier: GPL-2.0-only
/*
 * For test guests only: does to the calling process's stored pages what a device
 * on the memory bus might. Write "ACTION ADDRESS ADDRESS" to the parameter `page`.
 */

#include <linux/module.h>

#include "pager/mapping.h"
#include "pager/trunk.h"

/* onsoc.ko exports nothing, so the test looks these up. */
static unsigned long trunk_address, key_address;
module_param(trunk_address, ulong, 0600);
module_param(key_address, ulong, 0600);

struct stored {
	struct onsoc_page *page;
	u64 *counter;
	u64 mapping_id;
	unsigned long index;
	/* All of the tree that is in DRAM and leads to it. */
	struct onsoc_node *path[ONSOC_TRUNK_LEVELS + ONSOC_MOST_LEVELS];
	int length;
};

static struct {
	u8 data[PAGE_SIZE] __aligned(PAGE_SIZE);
	u8 tag[ONSOC_TAG_SIZE];
	u64 counter, mapping_id;
	unsigned long index;
	u8 path[ONSOC_TRUNK_LEVELS + ONSOC_MOST_LEVELS][sizeof(struct onsoc_node)];
} record;

static struct onsoc_node *follow(struct stored *stored, struct onsoc_node *node, int levels,
				 unsigned long index)
{
	for (; levels > 1; levels--) {
		stored->path[stored->length++] = node;
		node = node->children[onsoc_node_slot(index, levels)];
	}
	stored->path[stored->length++] = node;
	return node;
}

static bool find(struct stored *stored, unsigned long address)
{
	struct onsoc_node **trunk = (void *)trunk_address, *leaf;
	struct onsoc_region *region;
	struct vm_area_struct *vma;
	struct onsoc_tree *tree;

	mmap_read_lock(current->mm);
	vma = vma_lookup(current->mm, address);
	region = ((struct onsoc_view *)vma->vm_private_data)->region;
	tree = &region->tree;
	*stored = (struct stored){
		.mapping_id = tree->mapping_id,
		.index = vma->vm_pgoff - region->base + (address - vma->vm_start) / PAGE_SIZE,
	};
	mmap_read_unlock(current->mm);

	if (tree->branch >= 0)
		follow(stored, trunk[tree->branch / ONSOC_BRANCHES_PER_ROOT], ONSOC_TRUNK_LEVELS,
		       tree->branch);
	leaf = follow(stored, tree->top, tree->levels, stored->index);
	stored->page = &leaf->pages[onsoc_node_slot(stored->index, 1)];
	stored->counter = &leaf->counters[onsoc_node_slot(stored->index, 1)];
	return stored->page->state == ONSOC_PAGE_SEALED && !stored->page->frame;
}

static void exchange(u8 *a, u8 *b, size_t size)
{
	for (size_t i = 0; i < size; i++)
		swap(a[i], b[i]);
}

static void swap_pages(struct stored *a, struct stored *b)
{
	exchange(page_address(a->page->dram), page_address(b->page->dram), PAGE_SIZE);
	exchange(a->page->tag, b->page->tag, ONSOC_TAG_SIZE);
	swap(*a->counter, *b->counter);
}

static void record_page(const struct stored *stored)
{
	memcpy(record.data, page_address(stored->page->dram), PAGE_SIZE);
	memcpy(record.tag, stored->page->tag, ONSOC_TAG_SIZE);
	record.counter = *stored->counter;
	record.mapping_id = stored->mapping_id;
	record.index = stored->index;
	for (int i = 0; i < stored->length; i++)
		memcpy(record.path[i], stored->path[i], sizeof(record.path[i]));
}

static void replay_page(struct stored *stored, bool with_path)
{
	memcpy(page_address(stored->page->dram), record.data, PAGE_SIZE);
	memcpy(stored->page->tag, record.tag, ONSOC_TAG_SIZE);
	*stored->counter = record.counter;
	for (int i = 0; with_path && i < stored->length; i++)
		memcpy(stored->path[i], record.path[i], sizeof(record.path[i]));
}

static int attack(const char *value, const struct kernel_param *param)
{
	unsigned long addresses[2];
	struct stored stored, other;
	char action[16];

	if (sscanf(value, "%15s %lx %lx", action, &addresses[0], &addresses[1]) != 3 ||
	    !find(&stored, addresses[0]) || !find(&other, addresses[1]))
		return -EINVAL;

	if (!strcmp(action, "flip"))
		((u8 *)page_address(stored.page->dram))[PAGE_SIZE - 1] ^= 1;
	else if (!strcmp(action, "flip-counter"))
		*stored.counter ^= BIT(20);
	else if (!strcmp(action, "flip-parent"))
		stored.path[stored.length - 2]->counters[ONSOC_FAN - 1] ^= 1;
	else if (!strcmp(action, "swap"))
		swap_pages(&stored, &other);
	else if (!strcmp(action, "record"))
		record_page(&stored);
	else if (!strcmp(action, "replay") || !strcmp(action, "replay-path"))
		replay_page(&stored, !strcmp(action, "replay-path"));
	else
		return -EINVAL;
	return 0;
}

/* Of the recorded page: where its copy is, its label and tag, and the wrapped key. */
static int describe(char *text, const struct kernel_param *param)
{
	const u8 *key = (u8 *)key_address;

	return sprintf(text, "%llx %llx %llx %lx %16phN %64phN%32phN\n",
		       (u64)PFN_PHYS(vmalloc_to_pfn(record.data)), record.counter,
		       record.mapping_id, record.index, record.tag, key, key + 64);
}

static const struct kernel_param_ops page_ops = { .set = attack, .get = describe };
module_param_cb(page, &page_ops, NULL, 0600);
