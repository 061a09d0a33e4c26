/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef ONSOC_DRIVERS_H
#define ONSOC_DRIVERS_H

#include <onsoc/ioctl.h>

/* The kernel's CPU drivers stay under 1000, and its crypto engines under 5000. */
#define ONSOC_PRIORITY 10000

/* Whether plain "aes" is served too. */
bool onsoc_drivers_outrank(void);

int onsoc_drivers_init(void);
void onsoc_drivers_exit(void);
void onsoc_drivers_status(struct onsoc_status *status);

#endif /* ONSOC_DRIVERS_H */
