/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef ONSOC_SHUTDOWN_H
#define ONSOC_SHUTDOWN_H

#include <onsoc/ioctl.h>

void onsoc_shutdown_init(void);
void onsoc_shutdown_exit(void);
void onsoc_shutdown_status(struct onsoc_status *status);

#endif /* ONSOC_SHUTDOWN_H */
