// SPDX-License-Identifier: GPL-2.0-only
/* Checks and updates the counters of a tree. A node whose own counter is 0 is empty. */

#include <linux/idr.h>
#include <linux/printk.h>
#include <linux/string.h>

#include "counters.h"
#include "quota.h"
#include "sram.h"
#include "state.h"

struct onsoc_node *onsoc_trunk[ONSOC_ROOTS];
static struct onsoc_sram roots;
static DEFINE_IDA(branches);

struct step {
	struct onsoc_node *node;
	/* In @node: the counter of the next step. */
	u64 *next;
	/* Its counter is filled in as the path is followed. */
	struct onsoc_label label;
	bool unwritten;
};

struct node_path {
	u64 *root;
	struct step steps[ONSOC_TRUNK_LEVELS + ONSOC_MOST_LEVELS];
	int length;
};

static void descend(struct node_path *path, struct onsoc_node *node, int levels, u64 mapping_id,
		    unsigned long index)
{
	for (int level = levels; level; level--) {
		unsigned int slot = onsoc_node_slot(index, level);

		path->steps[path->length] = (struct step){
			.node = node,
			.next = &node->counters[slot],
			.label = {
				.level = path->length + 1,
				.mapping_id = mapping_id,
				.index = index >> level * ONSOC_FAN_BITS,
			},
		};
		path->length++;
		if (level > 1)
			node = node->children[slot];
	}
}

static void trace_trunk(struct node_path *path, const struct onsoc_tree *tree)
{
	int root = tree->branch / ONSOC_BRANCHES_PER_ROOT;

	path->root = (u64 *)roots.memory + root;
	path->length = 0;
	descend(path, onsoc_trunk[root], ONSOC_TRUNK_LEVELS, 0, tree->branch);
}

/* @counters are the node's, or a copy of them. */
static int check(struct step *step, const u64 *counters)
{
	struct onsoc_node *node = step->node;

	if (!step->label.counter || step->unwritten)
		return -ENODATA;
	return onsoc_cipher_check(&step->label, counters, sizeof(node->counters), node->tag);
}

/* Whether a write goes on after this result of a check, with the node emptied. */
static bool starts_afresh(int err)
{
	if (err == -EBADMSG)
		pr_err_ratelimited("a node of the counter tree was tampered with\n");
	return err == -EBADMSG || err == -ENODATA;
}

static int read_counter(struct node_path *path, u64 *counter)
{
	*counter = *path->root;
	for (struct step *step = path->steps; step < path->steps + path->length; step++) {
		int err;

		step->label.counter = *counter;
		err = check(step, step->node->counters);
		if (err)
			return err;
		*counter = *step->next;
	}
	return 0;
}

/* Stores @value in the last node, and tags every node again under the counter @fresh. */
static int write_counter(struct node_path *path, u64 value, u64 fresh)
{
	const struct step *last = &path->steps[path->length - 1];
	u64 counter = *path->root;

	*path->root = fresh;
	for (struct step *step = path->steps; step <= last; step++) {
		struct onsoc_node *node = step->node;
		int err;

		step->label.counter = counter;
		err = check(step, node->counters);
		if (starts_afresh(err))
			memset(node->counters, 0, sizeof(node->counters));
		else if (err)
			return err;

		counter = *step->next;
		*step->next = step == last ? value : fresh;
		step->label.counter = fresh;
		err = onsoc_cipher_tag(&step->label, node->counters, sizeof(node->counters),
				       node->tag);
		if (err)
			return err;
	}
	return 0;
}

u64 *onsoc_unchecked_counter(const struct onsoc_tree *tree, unsigned long index)
{
	struct node_path path = {};

	descend(&path, tree->top, tree->levels, tree->mapping_id, index);
	return path.steps[path.length - 1].next;
}

/* Returns the leaf, and leaves @path ending at its parent. */
static struct step *trace_to_leaf(struct node_path *path, const struct onsoc_tree *tree,
				  unsigned long index)
{
	trace_trunk(path, tree);
	descend(path, tree->top, tree->levels, tree->mapping_id, index);
	path->steps[ONSOC_TRUNK_LEVELS].unwritten = !tree->written;
	return &path->steps[--path->length];
}

/* SRAM may be mapped as a device, where memcpy() and memset() can fault. */
int onsoc_leaf_load(const struct onsoc_tree *tree, unsigned long index, u64 *counters,
		    bool for_writing)
{
	struct node_path path;
	struct step *leaf = trace_to_leaf(&path, tree, index);
	int err;

	for (int slot = 0; slot < ONSOC_FAN; slot++)
		WRITE_ONCE(counters[slot], leaf->node->counters[slot]);
	err = read_counter(&path, &leaf->label.counter) ?: check(leaf, counters);
	if (!for_writing || !starts_afresh(err))
		return err == -ENODATA ? -EBADMSG : err;
	for (int slot = 0; slot < ONSOC_FAN; slot++)
		WRITE_ONCE(counters[slot], 0);
	return 0;
}

int onsoc_leaf_store(struct onsoc_tree *tree, unsigned long index, const u64 *counters)
{
	struct node_path path;
	struct step *leaf = trace_to_leaf(&path, tree, index);
	struct onsoc_node *node = leaf->node;
	u64 fresh = onsoc_cipher_fresh_counter();

	if (!fresh)
		return -EOVERFLOW;
	for (int slot = 0; slot < ONSOC_FAN; slot++)
		node->counters[slot] = READ_ONCE(counters[slot]);
	leaf->label.counter = fresh;
	tree->written = true;
	return write_counter(&path, fresh, fresh) ?:
	       onsoc_cipher_tag(&leaf->label, counters, sizeof(node->counters), node->tag);
}

static void copy_nodes(struct onsoc_node *node, const struct onsoc_node *source, int level)
{
	if (!node)
		return;
	*node = *source;
	for (int slot = 0; level > 1 && slot < ONSOC_FAN; slot++)
		copy_nodes(node->children[slot], source->children[slot], level - 1);
}

/* The tags stay valid, since the mapping ID is the same. Only the trunk needs new ones. */
int onsoc_counters_copy(struct onsoc_tree *tree, const struct onsoc_tree *parent)
{
	u64 counter, fresh;
	struct node_path path;
	int err;

	onsoc_pager_assert_exclusive();
	copy_nodes(tree->top, parent->top, tree->levels);
	if (tree->branch < 0 || !tree->top || !parent->written)
		return 0;

	trace_trunk(&path, parent);
	err = read_counter(&path, &counter);
	/* The copy is then as unreadable as its parent. */
	if (err == -ENODATA || err == -EBADMSG)
		return 0;
	if (err)
		return err;
	fresh = onsoc_cipher_fresh_counter();
	if (!fresh)
		return -EOVERFLOW;
	trace_trunk(&path, tree);
	tree->written = true;
	return write_counter(&path, counter, fresh);
}

void onsoc_counters_reset(void)
{
	onsoc_pager_assert_exclusive();
	for (int root = 0; roots.memory && root < ONSOC_ROOTS; root++)
		WRITE_ONCE(((u64 *)roots.memory)[root], 0);
}

int onsoc_counters_attach(struct onsoc_tree *tree)
{
	int branch;

	tree->payer = onsoc_payer();
	if (onsoc_quota_take(tree->payer, ONSOC_BRANCHES))
		return -ENOMEM;
	branch = ida_alloc_max(&branches, ONSOC_BRANCHES - 1, GFP_KERNEL);
	if (branch < 0) {
		onsoc_quota_return(tree->payer);
		return -ENOMEM;
	}
	tree->branch = branch;
	return onsoc_trunk_reserve(&onsoc_trunk[branch / ONSOC_BRANCHES_PER_ROOT],
				   ONSOC_TRUNK_LEVELS, branch);
}

void onsoc_counters_detach(struct onsoc_tree *tree)
{
	if (tree->branch < 0)
		return;
	ida_free(&branches, tree->branch);
	onsoc_quota_return(tree->payer);
}

int __init onsoc_counters_init(void)
{
	return onsoc_sram_alloc(&roots, ONSOC_ROOTS * sizeof(u64));
}

void onsoc_counters_exit(void)
{
	if (roots.memory)
		onsoc_sram_free(&roots);
	for (int root = 0; root < ONSOC_ROOTS; root++)
		onsoc_trunk_free(onsoc_trunk[root], ONSOC_TRUNK_LEVELS);
}
