/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The tree that keeps each page's write counter from being replayed.
 *
 * Each node holds the counters of its children, and a tag over them under the
 * counter that its parent holds for it. A write gives the whole path a fresh
 * counter. The path goes on through the trunk, two upper levels that all trees
 * share, to a root on chip. So an old node fails its check, whatever else is
 * replayed with it.
 */
#ifndef ONSOC_PAGER_COUNTERS_H
#define ONSOC_PAGER_COUNTERS_H

#include "tree.h"

/* The root is wide, so that the trunk is short. */
#define ONSOC_ROOTS		256
#define ONSOC_TRUNK_LEVELS	2
#define ONSOC_BRANCHES_PER_ROOT	BIT(ONSOC_TRUNK_LEVELS * ONSOC_FAN_BITS)
#define ONSOC_BRANCHES		(ONSOC_ROOTS * ONSOC_BRANCHES_PER_ROOT)

extern struct onsoc_node *onsoc_trunk[ONSOC_ROOTS];

/* Fails if there is no SRAM for the roots. */
int onsoc_counters_init(void);
void onsoc_counters_exit(void);

/* Gives a new tree a branch of the trunk, so that its counters are checked. It allocates. */
int onsoc_counters_attach(struct onsoc_tree *tree);
/* Frees its branch, if it has one, as it may even if attaching failed. */
void onsoc_counters_detach(struct onsoc_tree *tree);

/* Where a page's counter is in DRAM. It is up to date only in a tree with no branch. */
u64 *onsoc_unchecked_counter(const struct onsoc_tree *tree, unsigned long index);

/* The rest are for leaves.c, which runs one at a time. */

/*
 * Copies the leaf of page @index to @counters, on chip, and checks it there. One that
 * is empty or damaged gives -EBADMSG, or zeros if it is @for_writing.
 */
int onsoc_leaf_load(const struct onsoc_tree *tree, unsigned long index, u64 *counters,
		    bool for_writing);
/* A damaged node on the way is emptied. */
int onsoc_leaf_store(struct onsoc_tree *tree, unsigned long index, const u64 *counters);
/* Gives each node of @tree the counters of its counterpart in @parent. */
int onsoc_counters_copy(struct onsoc_tree *tree, const struct onsoc_tree *parent);
/* Empties every tree, by its root. */
void onsoc_counters_reset(void);

#endif /* ONSOC_PAGER_COUNTERS_H */
