/* SPDX-License-Identifier: GPL-2.0-only */
/* Seals all plain pages, on all CPUs. */
#ifndef ONSOC_PAGER_SEALERS_H
#define ONSOC_PAGER_SEALERS_H

int onsoc_sealers_init(void);
void onsoc_sealers_exit(void);

/* Unmaps every page first. It needs the exclusive lock, and stops at the first error. */
int onsoc_seal_regions(void);

#endif /* ONSOC_PAGER_SEALERS_H */
