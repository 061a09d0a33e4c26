/* SPDX-License-Identifier: GPL-2.0-only */
/* Shares what is scarce between users. */
#ifndef ONSOC_PAGER_QUOTA_H
#define ONSOC_PAGER_QUOTA_H

#include <linux/uidgid.h>

/* Who pays for what the current task takes. A user namespace's many IDs count as its creator. */
kuid_t onsoc_payer(void);

/*
 * Counts one of the trunk's @total branches against @payer, who may hold no more
 * than remain free. So one user gets half, the next half of the rest, and so on.
 */
int onsoc_quota_take(kuid_t payer, unsigned int total);
void onsoc_quota_return(kuid_t payer);

#endif /* ONSOC_PAGER_QUOTA_H */
