// SPDX-License-Identifier: GPL-2.0-only

#include <linux/idr.h>

#include "quota.h"
#include "trunk.h"

struct onsoc_node *onsoc_trunk[ONSOC_FAN];
static DEFINE_IDA(branches);

int onsoc_trunk_attach(struct onsoc_tree *tree)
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
	return onsoc_nodes_reserve(&onsoc_trunk[branch / ONSOC_BRANCHES_PER_ROOT],
				   ONSOC_TRUNK_LEVELS, branch);
}

void onsoc_trunk_detach(struct onsoc_tree *tree)
{
	if (tree->branch < 0)
		return;
	ida_free(&branches, tree->branch);
	onsoc_quota_return(tree->payer);
}

void onsoc_trunk_exit(void)
{
	for (int slot = 0; slot < ONSOC_FAN; slot++)
		onsoc_nodes_free(onsoc_trunk[slot], ONSOC_TRUNK_LEVELS);
}
