// SPDX-License-Identifier: GPL-2.0-only
/*
 * Counters are used only on chip, in a write-back cache of nodes. A node is there
 * only while its parent is, so loading it takes one check, and storing it one tag.
 * A node whose own counter is 0 is empty.
 *
 * SRAM may be mapped as a device, where memcpy() and memset() can fault.
 */

#include <linux/mutex.h>
#include <linux/printk.h>

#include "counters.h"
#include "sram.h"
#include "state.h"
#include "trunk.h"

#define LONGEST_PATH	(ONSOC_TRUNK_LEVELS + ONSOC_MOST_LEVELS)
/* As many as fit in the page of SRAM that has the master key and the root. */
#define MOST_CACHED	30

/* Where a counter is on chip. */
struct place {
	struct cached_node *holder;
	unsigned int slot;
};

struct cached_node {
	/* The most recently used is first. */
	struct list_head use;
	struct onsoc_sram counters;
	/* NULL if unused. */
	struct onsoc_node *node;
	/* NULL in the trunk. */
	struct onsoc_tree *tree;
	/* Of its own counter, in its parent. */
	struct place place;
	struct onsoc_label label;
	unsigned int children;
	bool dirty;
};

static struct cached_node root, cache[MOST_CACHED];
static LIST_HEAD(by_last_use);
/* Guards all of these, outside the exclusive lock. */
static DEFINE_MUTEX(mutex);

static u64 *counters_of(const struct cached_node *cached)
{
	return (u64 *)cached->counters.memory;
}

static u64 read_counter(struct place at)
{
	return counters_of(at.holder)[at.slot];
}

static void write_counter(struct place at, u64 counter)
{
	counters_of(at.holder)[at.slot] = counter;
	at.holder->dirty = true;
}

static void empty(struct cached_node *cached)
{
	for (int slot = 0; slot < ONSOC_FAN; slot++)
		WRITE_ONCE(counters_of(cached)[slot], 0);
}

static bool is_top(const struct cached_node *cached)
{
	return cached->label.level == ONSOC_TRUNK_LEVELS + 1;
}

static int write_back(struct cached_node *cached)
{
	struct onsoc_node *node = cached->node;
	int err;

	if (!cached->dirty)
		return 0;
	cached->label.counter = onsoc_cipher_fresh_counter();
	if (!cached->label.counter)
		return -EOVERFLOW;
	err = onsoc_cipher_tag(&cached->label, counters_of(cached), sizeof(node->counters),
			       node->tag);
	if (err)
		return err;
	for (int slot = 0; slot < ONSOC_FAN; slot++)
		node->counters[slot] = READ_ONCE(counters_of(cached)[slot]);
	write_counter(cached->place, cached->label.counter);
	if (is_top(cached))
		cached->tree->written = true;
	cached->dirty = false;
	return 0;
}

static void forget(struct cached_node *cached)
{
	if (!cached->node)
		return;
	cached->place.holder->children--;
	cached->node = NULL;
	cached->tree = NULL;
	cached->dirty = false;
	list_move_tail(&cached->use, &by_last_use);
}

static struct cached_node *find(const struct onsoc_node *node)
{
	struct cached_node *cached;

	list_for_each_entry(cached, &by_last_use, use) {
		if (cached->node == node)
			return cached;
	}
	return NULL;
}

/* There is one, since the cache holds more than the path that ends at @parent. */
static struct cached_node *choose_victim(const struct cached_node *parent)
{
	struct cached_node *cached = list_last_entry(&by_last_use, struct cached_node, use);

	while (cached->children || cached == parent)
		cached = list_prev_entry(cached, use);
	return cached;
}

/* Checks the copy on chip, which no device on the bus can change after that. */
static int copy_and_check(struct cached_node *cached)
{
	struct onsoc_node *node = cached->node;

	cached->label.counter = read_counter(cached->place);
	if (!cached->label.counter || (is_top(cached) && !cached->tree->written))
		return -ENODATA;
	for (int slot = 0; slot < ONSOC_FAN; slot++)
		WRITE_ONCE(counters_of(cached)[slot], node->counters[slot]);
	return onsoc_cipher_check(&cached->label, counters_of(cached), sizeof(node->counters),
				  node->tag);
}

/* For a @write, a node that is empty or damaged comes as zeros. */
static struct cached_node *load(struct place place, struct onsoc_tree *tree,
				struct onsoc_node *node, unsigned long index, bool write)
{
	struct cached_node *cached = choose_victim(place.holder);
	int err = write_back(cached);

	if (err)
		return ERR_PTR(err);
	forget(cached);
	cached->node = node;
	cached->tree = tree;
	cached->place = place;
	cached->label = (struct onsoc_label){
		.level = place.holder->label.level + 1,
		.mapping_id = tree ? tree->mapping_id : 0,
		.index = index,
	};
	place.holder->children++;

	err = copy_and_check(cached);
	if (write && err == -EBADMSG)
		pr_err_ratelimited("a node of the counter tree was tampered with\n");
	if (write && (err == -EBADMSG || err == -ENODATA)) {
		empty(cached);
	} else if (err) {
		forget(cached);
		return ERR_PTR(err == -ENODATA ? -EBADMSG : err);
	}
	return cached;
}

/* Moves @at from the counter of @node to that of @index, @levels below. */
static int descend(struct place *at, struct onsoc_tree *tree, struct onsoc_node *node, int levels,
		   unsigned long index, bool write)
{
	for (int level = levels; level; level--) {
		struct cached_node *cached = find(node) ?:
			load(*at, tree, node, index >> level * ONSOC_FAN_BITS, write);

		if (IS_ERR(cached))
			return PTR_ERR(cached);
		list_move(&cached->use, &by_last_use);
		*at = (struct place){ cached, onsoc_node_slot(index, level) };
		if (level > 1)
			node = node->children[at->slot];
	}
	return 0;
}

static int reach_branch(struct place *at, int branch, bool write)
{
	*at = (struct place){ &root, branch / ONSOC_BRANCHES_PER_ROOT };
	return descend(at, NULL, onsoc_trunk[at->slot], ONSOC_TRUNK_LEVELS, branch, write);
}

static int reach_page(struct place *at, struct onsoc_tree *tree, unsigned long index, bool write)
{
	lockdep_assert_held(&mutex);
	return reach_branch(at, tree->branch, write) ?:
	       descend(at, tree, tree->top, tree->levels, index, write);
}

int onsoc_counter_get(struct onsoc_tree *tree, unsigned long index, u64 *counter)
{
	struct place at;
	int err;

	if (tree->branch < 0) {
		*counter = *onsoc_tree_counter(tree, index);
		return 0;
	}
	guard(mutex)(&mutex);
	err = reach_page(&at, tree, index, false);
	if (err)
		return err;
	*counter = read_counter(at);
	return *counter ? 0 : -EBADMSG;
}

int onsoc_counter_set(struct onsoc_tree *tree, unsigned long index, u64 counter)
{
	struct place at;
	int err;

	if (!counter)
		return -EOVERFLOW;
	if (tree->branch < 0) {
		*onsoc_tree_counter(tree, index) = counter;
		return 0;
	}
	guard(mutex)(&mutex);
	err = reach_page(&at, tree, index, true);
	if (!err)
		write_counter(at, counter);
	return err;
}

/* From the leaves up, since each makes its parent dirty. */
static int write_back_tree(const struct onsoc_tree *tree)
{
	int err = 0;

	for (int level = ONSOC_TRUNK_LEVELS + tree->levels; level > ONSOC_TRUNK_LEVELS; level--) {
		for (int i = 0; !err && i < MOST_CACHED; i++) {
			if (cache[i].tree == tree && cache[i].label.level == level)
				err = write_back(&cache[i]);
		}
	}
	return err;
}

static void copy_nodes(struct onsoc_node *node, const struct onsoc_node *source, int level)
{
	if (!node)
		return;
	*node = *source;
	for (int slot = 0; level > 1 && slot < ONSOC_FAN; slot++)
		copy_nodes(node->children[slot], source->children[slot], level - 1);
}

/* The tags stay valid, since the mapping ID is the same. Only the trunk changes. */
int onsoc_counters_copy(struct onsoc_tree *tree, const struct onsoc_tree *parent)
{
	struct place at;
	u64 counter;
	int err;

	onsoc_pager_assert_exclusive();
	err = write_back_tree(parent);
	if (err)
		return err;
	copy_nodes(tree->top, parent->top, tree->levels);
	if (tree->branch < 0 || !tree->top || !parent->written)
		return 0;

	err = reach_branch(&at, parent->branch, false);
	/* A copy of a damaged tree is as unreadable as its parent. */
	if (err)
		return err == -EBADMSG ? 0 : err;
	counter = read_counter(at);
	err = reach_branch(&at, tree->branch, true);
	if (err)
		return err;
	write_counter(at, counter);
	tree->written = true;
	return 0;
}

void onsoc_counters_forget(const struct onsoc_tree *tree)
{
	onsoc_pager_assert_exclusive();
	for (int i = 0; i < MOST_CACHED; i++) {
		if (cache[i].tree == tree)
			forget(&cache[i]);
	}
}

void onsoc_counters_reset(void)
{
	onsoc_pager_assert_exclusive();
	for (int i = 0; i < MOST_CACHED; i++)
		forget(&cache[i]);
	if (root.counters.memory)
		empty(&root);
}

enum onsoc_integrity onsoc_best_integrity(void)
{
	return root.counters.memory ? ONSOC_INTEGRITY_TREE : ONSOC_INTEGRITY_TAGS;
}

static int __init allocate(struct cached_node *cached)
{
	return onsoc_sram_alloc(&cached->counters, sizeof(cached->node->counters));
}

void __init onsoc_counters_init(void)
{
	int count = 0;

	if (allocate(&root))
		return;
	while (count < MOST_CACHED && !allocate(&cache[count]))
		list_add(&cache[count++].use, &by_last_use);
	if (count < LONGEST_PATH)
		onsoc_counters_exit();
}

void onsoc_counters_exit(void)
{
	struct cached_node *cached;

	if (!root.counters.memory)
		return;
	list_for_each_entry(cached, &by_last_use, use)
		onsoc_sram_free(&cached->counters);
	onsoc_sram_free(&root.counters);
	root.counters.memory = NULL;
}
