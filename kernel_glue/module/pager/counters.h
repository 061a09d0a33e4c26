/* SPDX-License-Identifier: GPL-2.0-only */
/* The trunk: the upper levels, shared by all trees. Its leaves hold one counter for each tree. */
#ifndef ONSOC_PAGER_COUNTERS_H
#define ONSOC_PAGER_COUNTERS_H

#include "tree.h"

/* The root is wide, so that the trunk is short. */
#define ONSOC_ROOTS		256
#define ONSOC_TRUNK_LEVELS	2
#define ONSOC_BRANCHES_PER_ROOT	BIT(ONSOC_TRUNK_LEVELS * ONSOC_FAN_BITS)
#define ONSOC_BRANCHES		(ONSOC_ROOTS * ONSOC_BRANCHES_PER_ROOT)

/* The levels of one mapping's tree, without the trunk. Enough for 2^36 pages. */
#define ONSOC_MOST_LEVELS	9

extern struct onsoc_node *onsoc_trunk[ONSOC_ROOTS];

void onsoc_roots_init(void);
void onsoc_roots_exit(void);

#endif /* ONSOC_PAGER_COUNTERS_H */
