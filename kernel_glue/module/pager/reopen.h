/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Opens sealed pages in the background after unlocking. Faults would do that too,
 * but until then each page would be lost with the master key.
 */
#ifndef ONSOC_PAGER_REOPEN_H
#define ONSOC_PAGER_REOPEN_H

#include "region.h"

/* Queues a region, which leaves the queue if it needs frames. The exclusive lock is held. */
void onsoc_reopen(struct onsoc_region *region);

void onsoc_reopen_exit(void);

#endif /* ONSOC_PAGER_REOPEN_H */
