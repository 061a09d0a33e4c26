/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef ONSOC_PAGER_ADOPT_H
#define ONSOC_PAGER_ADOPT_H

#include <linux/fs.h>

/* See ONSOC_IOC_ADOPT. The new mappings are of @device. */
int onsoc_adopt(struct file *device, unsigned long start, unsigned long end);

#endif /* ONSOC_PAGER_ADOPT_H */
