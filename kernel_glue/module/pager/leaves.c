// SPDX-License-Identifier: GPL-2.0-only

#include <linux/mutex.h>

#include "counters.h"
#include "leaves.h"
#include "sram.h"

/* As many as fit in the page of SRAM that has the master key and the roots. */
#define MOST_CACHED 15

struct cached_leaf {
	/* The most recently used is first. */
	struct list_head node;
	struct onsoc_sram counters;
	/* NULL if unused. */
	struct onsoc_tree *tree;
	unsigned long first_page;
	bool dirty;
};

static struct cached_leaf cache[MOST_CACHED];
static LIST_HEAD(by_last_use);
/* Guards the cache and, outside the exclusive lock, all that counters.h does. */
static DEFINE_MUTEX(mutex);

static u64 *counters_of(const struct cached_leaf *leaf)
{
	return (u64 *)leaf->counters.memory;
}

static int write_back(struct cached_leaf *leaf)
{
	int err = leaf->dirty ? onsoc_leaf_store(leaf->tree, leaf->first_page, counters_of(leaf)) : 0;

	if (!err)
		leaf->dirty = false;
	return err;
}

static void forget(struct cached_leaf *leaf)
{
	leaf->tree = NULL;
	leaf->dirty = false;
	list_move_tail(&leaf->node, &by_last_use);
}

static struct cached_leaf *find(const struct onsoc_tree *tree, unsigned long first_page)
{
	struct cached_leaf *leaf;

	list_for_each_entry(leaf, &by_last_use, node) {
		if (leaf->tree == tree && leaf->first_page == first_page)
			return leaf;
	}
	return NULL;
}

/* For a @write, a leaf that is empty or damaged comes as zeros. */
static struct cached_leaf *load(struct onsoc_tree *tree, unsigned long first_page, bool write)
{
	struct cached_leaf *leaf = list_last_entry(&by_last_use, struct cached_leaf, node);
	int err = write_back(leaf);

	if (err)
		return ERR_PTR(err);
	forget(leaf);
	err = onsoc_leaf_load(tree, first_page, counters_of(leaf), write);
	if (err)
		return ERR_PTR(err);
	leaf->tree = tree;
	leaf->first_page = first_page;
	return leaf;
}

/* Returns where the page's counter is on chip. */
static u64 *access_counter(struct onsoc_tree *tree, unsigned long index, bool write)
{
	unsigned long first_page = round_down(index, ONSOC_FAN);
	struct cached_leaf *leaf = find(tree, first_page) ?: load(tree, first_page, write);

	lockdep_assert_held(&mutex);
	if (IS_ERR(leaf))
		return ERR_CAST(leaf);
	list_move(&leaf->node, &by_last_use);
	leaf->dirty |= write;
	return counters_of(leaf) + index - first_page;
}

int onsoc_counter_get(struct onsoc_tree *tree, unsigned long index, u64 *counter)
{
	const u64 *on_chip;

	if (tree->branch < 0) {
		*counter = *onsoc_unchecked_counter(tree, index);
		return 0;
	}
	guard(mutex)(&mutex);
	on_chip = access_counter(tree, index, false);
	if (IS_ERR(on_chip))
		return PTR_ERR(on_chip);
	*counter = *on_chip;
	return *counter ? 0 : -EBADMSG;
}

int onsoc_counter_set(struct onsoc_tree *tree, unsigned long index, u64 counter)
{
	u64 *on_chip;

	if (!counter)
		return -EOVERFLOW;
	if (tree->branch < 0) {
		*onsoc_unchecked_counter(tree, index) = counter;
		return 0;
	}
	guard(mutex)(&mutex);
	on_chip = access_counter(tree, index, true);
	if (IS_ERR(on_chip))
		return PTR_ERR(on_chip);
	*on_chip = counter;
	return 0;
}

int onsoc_leaves_copy(struct onsoc_tree *tree, struct onsoc_tree *parent)
{
	int err = 0;

	onsoc_pager_assert_exclusive();
	for (int i = 0; i < MOST_CACHED; i++) {
		if (cache[i].tree == parent)
			err = err ?: write_back(&cache[i]);
	}
	return err ?: onsoc_counters_copy(tree, parent);
}

void onsoc_leaves_forget(const struct onsoc_tree *tree)
{
	onsoc_pager_assert_exclusive();
	for (int i = 0; i < MOST_CACHED; i++) {
		if (cache[i].tree == tree)
			forget(&cache[i]);
	}
}

void onsoc_leaves_reset(void)
{
	onsoc_pager_assert_exclusive();
	for (int i = 0; i < MOST_CACHED; i++) {
		if (cache[i].tree)
			forget(&cache[i]);
	}
	onsoc_counters_reset();
}

enum onsoc_integrity onsoc_best_integrity(void)
{
	return list_empty(&by_last_use) ? ONSOC_INTEGRITY_TAGS : ONSOC_INTEGRITY_TREE;
}

void __init onsoc_leaves_init(void)
{
	if (onsoc_counters_init())
		return;
	for (int i = 0; i < MOST_CACHED; i++) {
		if (!onsoc_sram_alloc(&cache[i].counters, ONSOC_FAN * sizeof(u64)))
			list_add(&cache[i].node, &by_last_use);
	}
}

void onsoc_leaves_exit(void)
{
	struct cached_leaf *leaf;

	list_for_each_entry(leaf, &by_last_use, node)
		onsoc_sram_free(&leaf->counters);
	onsoc_counters_exit();
}
