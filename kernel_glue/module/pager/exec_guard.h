/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef ONSOC_PAGER_EXEC_GUARD_H
#define ONSOC_PAGER_EXEC_GUARD_H

/* See ONSOC_IOC_GUARD_EXEC. Returns the descriptor. */
int onsoc_guard_exec(void);

#endif /* ONSOC_PAGER_EXEC_GUARD_H */
