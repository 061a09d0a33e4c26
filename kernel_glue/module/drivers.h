/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef ONSOC_DRIVERS_H
#define ONSOC_DRIVERS_H

#include <onsoc/ioctl.h>

int onsoc_drivers_init(void);
void onsoc_drivers_exit(void);
void onsoc_drivers_status(struct onsoc_status *status);

#endif /* ONSOC_DRIVERS_H */
