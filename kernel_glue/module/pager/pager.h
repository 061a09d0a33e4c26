/* SPDX-License-Identifier: GPL-2.0-only */
/* The pager as a whole. docs/pager.md describes it from outside. */
#ifndef ONSOC_PAGER_PAGER_H
#define ONSOC_PAGER_PAGER_H

#include <onsoc/ioctl.h>

int onsoc_pager_init(void);
void onsoc_pager_exit(void);
void onsoc_pager_status(struct onsoc_pager_status *status);

#endif /* ONSOC_PAGER_PAGER_H */
