/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef ONSOC_MASTER_IDLE_H
#define ONSOC_MASTER_IDLE_H

#include <onsoc/ioctl.h>

void onsoc_idle_init(void);
void onsoc_idle_exit(void);
void onsoc_idle_status(struct onsoc_status *status);

/* Call one of these after the holders have changed. The first sleeps. */
void onsoc_idle_update(void);
void onsoc_idle_update_soon(void);

#endif /* ONSOC_MASTER_IDLE_H */
