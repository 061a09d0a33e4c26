/* SPDX-License-Identifier: GPL-2.0-only */
/* A sparse array of pages. Its nodes have room for what counters.h keeps in them. */
#ifndef ONSOC_PAGER_TREE_H
#define ONSOC_PAGER_TREE_H

#include <linux/gfp_types.h>
#include <linux/uidgid.h>

#include "page.h"

#define ONSOC_FAN_BITS	4
#define ONSOC_FAN	BIT(ONSOC_FAN_BITS)
/* Enough for 2^36 pages. */
#define ONSOC_MOST_LEVELS 9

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
	/* Whose quota the branch counts in. */
	kuid_t payer;
	u8 levels;
	/* False until its top is stored, while the trunk may hold the counter of a freed tree. */
	bool written;
};

static inline unsigned int onsoc_node_slot(unsigned long index, int level)
{
	return (index >> (level - 1) * ONSOC_FAN_BITS) % ONSOC_FAN;
}

int onsoc_trees_init(void);
void onsoc_trees_exit(void);

/* These allocate or free, so the pager's lock is not held. */

/* Makes an empty tree for @pages pages, with the ID of @parent if there is one. */
int onsoc_tree_create(struct onsoc_tree *tree, unsigned long pages, const struct onsoc_tree *parent);
void onsoc_tree_destroy(struct onsoc_tree *tree);
/* Adds the nodes that lead to a page, which then stay. Threads may do this at once. */
struct onsoc_page *onsoc_tree_reserve(struct onsoc_tree *tree, unsigned long index, gfp_t gfp);
/* Adds a node for each of @parent's over those pages, even if all of its own were freed. */
int onsoc_tree_mirror(struct onsoc_tree *tree, const struct onsoc_tree *parent, unsigned long first,
		      unsigned long count);

/* For a tree whose lowest nodes have counters, but no pages. */
int onsoc_nodes_reserve(struct onsoc_node **top, int levels, unsigned long index);
void onsoc_nodes_free(struct onsoc_node *top, int levels);

/* Since nodes stay, these need no lock. */

/* The first page with DRAM from *@index up to @end, or NULL. */
struct onsoc_page *onsoc_tree_next(const struct onsoc_tree *tree, unsigned long *index,
				   unsigned long end);
/* A page that was reserved. */
struct onsoc_page *onsoc_tree_page(const struct onsoc_tree *tree, unsigned long index);
/* Where its counter is in DRAM. That is up to date only in a tree with no branch. */
u64 *onsoc_tree_counter(const struct onsoc_tree *tree, unsigned long index);

#endif /* ONSOC_PAGER_TREE_H */
