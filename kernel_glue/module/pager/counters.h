/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Each page's write counter, and the tree that keeps it from being replayed.
 *
 * Each node holds the counters of its children, and a tag over them under the
 * counter that its parent holds for it. The path goes on through the trunk to a
 * root on chip. So an old node fails its check, whatever else is replayed with it.
 */
#ifndef ONSOC_PAGER_COUNTERS_H
#define ONSOC_PAGER_COUNTERS_H

#include <onsoc/ioctl.h>

#include "tree.h"

void onsoc_counters_init(void);
void onsoc_counters_exit(void);

/* ONSOC_INTEGRITY_TREE if there is SRAM for it, and otherwise ONSOC_INTEGRITY_TAGS. */
enum onsoc_integrity onsoc_best_integrity(void);

/* These two need the page's lock. */

/* Fails with -EBADMSG unless this is the counter that was last set. */
int onsoc_counter_get(struct onsoc_tree *tree, unsigned long index, u64 *counter);
/* @counter is fresh. A damaged node is emptied, so only the pages that it held are lost. */
int onsoc_counter_set(struct onsoc_tree *tree, unsigned long index, u64 counter);

/* The rest need the exclusive lock. */

/* Gives each node of @tree the counters of its counterpart in @parent. */
int onsoc_counters_copy(struct onsoc_tree *tree, const struct onsoc_tree *parent);
/* Before a tree is freed. */
void onsoc_counters_forget(const struct onsoc_tree *tree);
/* Empties every tree of its counters, for a new key or after the SRAM was lost. */
void onsoc_counters_reset(void);

#endif /* ONSOC_PAGER_COUNTERS_H */
