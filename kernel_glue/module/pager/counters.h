/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Each page's write counter, and the tree that keeps it from being replayed.
 *
 * Each node holds the counters of its children, and a tag over them under the
 * counter that its parent holds for it. A write gives the whole path a fresh
 * counter. The path goes on through the trunk, two upper levels that all trees
 * share, to a root on chip. So an old node fails its check, whatever else is
 * replayed with it.
 */
#ifndef ONSOC_PAGER_COUNTERS_H
#define ONSOC_PAGER_COUNTERS_H

#include <onsoc/ioctl.h>

#include "tree.h"

/* The root is wide, so that the trunk is short. */
#define ONSOC_ROOTS		256
#define ONSOC_TRUNK_LEVELS	2
#define ONSOC_BRANCHES_PER_ROOT	BIT(ONSOC_TRUNK_LEVELS * ONSOC_FAN_BITS)
#define ONSOC_BRANCHES		(ONSOC_ROOTS * ONSOC_BRANCHES_PER_ROOT)

extern struct onsoc_node *onsoc_trunk[ONSOC_ROOTS];

void onsoc_counters_init(void);
void onsoc_counters_exit(void);

/* ONSOC_INTEGRITY_TREE if there is SRAM for the root, and otherwise ONSOC_INTEGRITY_TAGS. */
enum onsoc_integrity onsoc_best_integrity(void);

/* Gives a new tree a branch of the trunk, so that its counters are checked. It allocates. */
int onsoc_counters_attach(struct onsoc_tree *tree);
/* Frees its branch, if it has one, as it may even if attaching failed. */
void onsoc_counters_detach(struct onsoc_tree *tree);

/* The rest need the pager's mutex. */

/* Fails with -EBADMSG unless this is the counter that was last set. */
int onsoc_counter_get(const struct onsoc_tree *tree, unsigned long index, u64 *counter);
/* @counter is fresh. A damaged node is emptied, so only the pages that it held are lost. */
int onsoc_counter_set(struct onsoc_tree *tree, unsigned long index, u64 counter);
/* Gives each node of @tree the counters of its counterpart in @parent. */
int onsoc_counters_copy(struct onsoc_tree *tree, const struct onsoc_tree *parent);
/* Empties every tree of its counters, for a new key or after the roots were lost. */
void onsoc_counters_reset(void);

#endif /* ONSOC_PAGER_COUNTERS_H */
