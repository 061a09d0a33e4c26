/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef ONSOC_SUSPEND_H
#define ONSOC_SUSPEND_H

int onsoc_suspend_init(void);
void onsoc_suspend_exit(void);

#endif /* ONSOC_SUSPEND_H */
