/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A sparse array of pages and their write counters, which is also a counter tree.
 *
 * Each node holds the counters of its children, and a tag over them under the
 * counter that its parent holds for it. A write gives the whole path a fresh
 * counter. The path goes on through the trunk, two upper levels that all trees
 * share, to a root on chip. So an old node fails its check, whatever else is
 * replayed with it.
 */
#ifndef ONSOC_PAGER_TREE_H
#define ONSOC_PAGER_TREE_H

#include <linux/gfp_types.h>

#include <onsoc/ioctl.h>

#include "page.h"

#define ONSOC_FAN_BITS	4
#define ONSOC_FAN	BIT(ONSOC_FAN_BITS)

struct onsoc_node {
	u64 counters[ONSOC_FAN];
	u8 tag[ONSOC_TAG_SIZE];
	union {
		DECLARE_FLEX_ARRAY(struct onsoc_node *, children);
		/* At level 1. */
		DECLARE_FLEX_ARRAY(struct onsoc_page, pages);
	};
};

struct onsoc_tree {
	struct onsoc_node *top;
	u64 mapping_id;
	/* The index of this tree's counter in the trunk; negative if counters are not checked. */
	int branch;
	u8 levels;
	/* False until the first write, while the trunk may hold the counter of a freed tree. */
	bool written;
};

static inline unsigned int onsoc_node_slot(unsigned long index, int level)
{
	return (index >> (level - 1) * ONSOC_FAN_BITS) % ONSOC_FAN;
}

int onsoc_trees_init(void);
void onsoc_trees_exit(void);

/* ONSOC_INTEGRITY_TREE if there is SRAM for the root, and otherwise ONSOC_INTEGRITY_TAGS. */
enum onsoc_integrity onsoc_best_integrity(void);

/* These allocate or free, so the pager's mutex is not held. */

/* Makes an empty tree for @pages pages, or with the size and ID of @parent if there is one. */
int onsoc_tree_create(struct onsoc_tree *tree, unsigned long pages, bool checked,
		      const struct onsoc_tree *parent);
void onsoc_tree_destroy(struct onsoc_tree *tree);
/* Adds the nodes that lead to a page, which then stay. Threads may do this at once. */
struct onsoc_page *onsoc_tree_reserve(struct onsoc_tree *tree, unsigned long index, gfp_t gfp);

/* The first page with DRAM from *@index up to @end, or NULL. */
struct onsoc_page *onsoc_tree_next(const struct onsoc_tree *tree, unsigned long *index,
				   unsigned long end);
/* A page that was reserved. */
struct onsoc_page *onsoc_tree_page(const struct onsoc_tree *tree, unsigned long index);

/* The rest need the mutex. */

/* Fails with -EBADMSG unless this is the counter that was last set. */
int onsoc_tree_get_counter(const struct onsoc_tree *tree, unsigned long index, u64 *counter);
/* @counter is fresh. A damaged node is emptied, so only the pages that it held are lost. */
int onsoc_tree_set_counter(struct onsoc_tree *tree, unsigned long index, u64 counter);
/* Gives each node of @tree the counters of its counterpart in @parent. */
int onsoc_tree_copy_counters(struct onsoc_tree *tree, const struct onsoc_tree *parent);
/* Empties every tree of its counters, for a new key. */
void onsoc_trees_reset(void);

#endif /* ONSOC_PAGER_TREE_H */
