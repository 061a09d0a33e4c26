/* SPDX-License-Identifier: GPL-2.0-only */
/* Protected memory while the machine sleeps. */
#ifndef ONSOC_PAGER_SLEEP_H
#define ONSOC_PAGER_SLEEP_H

#include <linux/device.h>

/* Gives @device a PM callback that locks before sleep, or refuses the sleep. */
void onsoc_lock_on_sleep(struct device *device);

#endif /* ONSOC_PAGER_SLEEP_H */
