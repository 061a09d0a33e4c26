// SPDX-License-Identifier: GPL-2.0-only

#include <linux/slab.h>

#include "state.h"
#include "tree.h"

static struct kmem_cache *leaves, *inner_nodes;
static atomic64_t last_mapping_id;

static struct onsoc_node *ensure_node(struct onsoc_node **link, struct kmem_cache *cache, gfp_t gfp)
{
	struct onsoc_node *node = READ_ONCE(*link), *existing;

	if (node)
		return node;
	node = kmem_cache_zalloc(cache, gfp);
	if (!node)
		return NULL;
	existing = cmpxchg(link, NULL, node);
	if (existing) {
		kmem_cache_free(cache, node);
		return existing;
	}
	atomic_long_add(kmem_cache_size(cache), &onsoc_pager.metadata_bytes);
	return node;
}

/* Returns the lowest node, which comes from @lowest. */
static struct onsoc_node *ensure_path(struct onsoc_node **link, int levels, unsigned long index,
				      struct kmem_cache *lowest, gfp_t gfp)
{
	for (; levels > 1; levels--) {
		struct onsoc_node *node = ensure_node(link, inner_nodes, gfp);

		if (!node)
			return NULL;
		link = &node->children[onsoc_node_slot(index, levels)];
	}
	return ensure_node(link, lowest, gfp);
}

static void free_nodes(struct onsoc_node *node, int level, struct kmem_cache *lowest)
{
	struct kmem_cache *cache = level > 1 ? inner_nodes : lowest;

	if (!node)
		return;
	for (int slot = 0; level > 1 && slot < ONSOC_FAN; slot++)
		free_nodes(node->children[slot], level - 1, lowest);
	atomic_long_sub(kmem_cache_size(cache), &onsoc_pager.metadata_bytes);
	kmem_cache_free(cache, node);
}

int onsoc_nodes_reserve(struct onsoc_node **top, int levels, unsigned long index)
{
	return ensure_path(top, levels, index, inner_nodes, GFP_KERNEL) ? 0 : -ENOMEM;
}

void onsoc_nodes_free(struct onsoc_node *top, int levels)
{
	free_nodes(top, levels, inner_nodes);
}

int onsoc_tree_create(struct onsoc_tree *tree, unsigned long pages, const struct onsoc_tree *parent)
{
	int levels = max(1, DIV_ROUND_UP(order_base_2(pages), ONSOC_FAN_BITS));

	*tree = (struct onsoc_tree){
		.mapping_id = parent ? parent->mapping_id : atomic64_inc_return(&last_mapping_id),
		.levels = levels,
		.branch = -1,
	};
	return levels > ONSOC_MOST_LEVELS ? -ENOMEM : 0;
}

void onsoc_tree_destroy(struct onsoc_tree *tree)
{
	free_nodes(tree->top, tree->levels, leaves);
}

struct onsoc_page *onsoc_tree_reserve(struct onsoc_tree *tree, unsigned long index, gfp_t gfp)
{
	struct onsoc_node *leaf = ensure_path(&tree->top, tree->levels, index, leaves, gfp);

	return leaf ? &leaf->pages[onsoc_node_slot(index, 1)] : NULL;
}

/* @start is the index of the first page under @source. */
static int mirror(struct onsoc_node **link, const struct onsoc_node *source, int level, u64 start,
		  unsigned long first, unsigned long end)
{
	u64 span = BIT_ULL((level - 1) * ONSOC_FAN_BITS);
	int err = 0;

	if (!source || max_t(u64, start, first) >= min_t(u64, start + span * ONSOC_FAN, end))
		return 0;
	if (!ensure_node(link, level > 1 ? inner_nodes : leaves, GFP_KERNEL_ACCOUNT))
		return -ENOMEM;
	for (int slot = 0; !err && level > 1 && slot < ONSOC_FAN; slot++)
		err = mirror(&(*link)->children[slot], source->children[slot], level - 1,
			     start + slot * span, first, end);
	return err;
}

int onsoc_tree_mirror(struct onsoc_tree *tree, const struct onsoc_tree *parent, unsigned long first,
		      unsigned long count)
{
	return mirror(&tree->top, parent->top, tree->levels, 0, first, first + count);
}

/* Returns the leaf, or NULL and the level of the node that is missing. */
static struct onsoc_node *find_leaf(const struct onsoc_tree *tree, unsigned long index, int *level)
{
	struct onsoc_node *node = READ_ONCE(tree->top);

	for (*level = tree->levels; node && *level > 1; --*level)
		node = READ_ONCE(node->children[onsoc_node_slot(index, *level)]);
	return node;
}

struct onsoc_page *onsoc_tree_page(const struct onsoc_tree *tree, unsigned long index)
{
	int level;

	return &find_leaf(tree, index, &level)->pages[onsoc_node_slot(index, 1)];
}

u64 *onsoc_tree_counter(const struct onsoc_tree *tree, unsigned long index)
{
	int level;

	return &find_leaf(tree, index, &level)->counters[onsoc_node_slot(index, 1)];
}

struct onsoc_page *onsoc_tree_next(const struct onsoc_tree *tree, unsigned long *index,
				   unsigned long end)
{
	while (*index < end) {
		int level;
		struct onsoc_node *leaf = find_leaf(tree, *index, &level);

		if (leaf && READ_ONCE(leaf->pages[onsoc_node_slot(*index, 1)].dram))
			return &leaf->pages[onsoc_node_slot(*index, 1)];
		*index = round_up(*index + 1, leaf ? 1 : BIT(level * ONSOC_FAN_BITS));
	}
	return NULL;
}

int __init onsoc_trees_init(void)
{
	leaves = kmem_cache_create("onsoc_leaf", struct_size_t(struct onsoc_node, pages, ONSOC_FAN),
				   0, 0, NULL);
	inner_nodes = kmem_cache_create("onsoc_node",
					struct_size_t(struct onsoc_node, children, ONSOC_FAN),
					0, 0, NULL);
	if (!leaves || !inner_nodes) {
		onsoc_trees_exit();
		return -ENOMEM;
	}
	return 0;
}

void onsoc_trees_exit(void)
{
	kmem_cache_destroy(inner_nodes);
	kmem_cache_destroy(leaves);
}
