/* SPDX-License-Identifier: MIT */
/* The pager's lock. The module may come and go, so nothing here keeps its device open. */
#ifndef ONSOC_LOCKD_MEMORY_H
#define ONSOC_LOCKD_MEMORY_H

#include <stdbool.h>

bool memory_is_locked(void);
/* Whether protected programs go on running while it is locked, as they do with SRAM. */
bool memory_runs_locked(void);
/* Whether a display server is among them. */
bool memory_holds_display_server(void);

/* These return 0 or an errno. */
int memory_lock(void);
int memory_unlock(void);

#endif /* ONSOC_LOCKD_MEMORY_H */
