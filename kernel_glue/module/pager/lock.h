/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef ONSOC_PAGER_LOCK_H
#define ONSOC_PAGER_LOCK_H

#include <linux/device.h>

#include <onsoc/ioctl.h>

/* See ONSOC_IOC_LOCK, ONSOC_IOC_LOCK_AND_COUNT and ONSOC_IOC_UNLOCK. */
int onsoc_lock(void);
int onsoc_lock_and_count(struct onsoc_lock_result *result);
void onsoc_unlock(void);

/* Gives @device a PM callback that locks before sleep, or refuses the sleep. */
void onsoc_lock_on_sleep(struct device *device);

#endif /* ONSOC_PAGER_LOCK_H */
