/* SPDX-License-Identifier: GPL-2.0-only */
/* The upper levels that all counter trees share. Each tree hangs on a branch of it. */
#ifndef ONSOC_PAGER_TRUNK_H
#define ONSOC_PAGER_TRUNK_H

#include "tree.h"

#define ONSOC_TRUNK_LEVELS	3
#define ONSOC_BRANCHES_PER_ROOT	BIT(ONSOC_TRUNK_LEVELS * ONSOC_FAN_BITS)
#define ONSOC_BRANCHES		(ONSOC_FAN * ONSOC_BRANCHES_PER_ROOT)

/* The children of the root, which is only on chip. */
extern struct onsoc_node *onsoc_trunk[ONSOC_FAN];

/* Gives a new tree a branch, so that its counters are checked. It allocates. */
int onsoc_trunk_attach(struct onsoc_tree *tree);
/* Frees its branch, if it has one, as it may even if attaching failed. */
void onsoc_trunk_detach(struct onsoc_tree *tree);
void onsoc_trunk_exit(void);

#endif /* ONSOC_PAGER_TRUNK_H */
