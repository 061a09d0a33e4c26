/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef ONSOC_SEAL_H
#define ONSOC_SEAL_H

#include <linux/types.h>

/* The ioctls that seal and unseal. -ENOIOCTLCMD for any other. */
long onsoc_seal_ioctl(unsigned int command, unsigned long argument);

/*
 * The steps of a suspend, which do nothing without a sealed copy. The first refuses
 * unless someone will unseal, and pauses the pager. The second also wipes the key.
 */
int onsoc_seal_begin_sleep(void);
int onsoc_seal_for_sleep(void);
void onsoc_seal_end_sleep(void);

#endif /* ONSOC_SEAL_H */
