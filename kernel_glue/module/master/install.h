/* SPDX-License-Identifier: GPL-2.0-only */
/* Putting a master key into the store, and copying it to every CPU. */
#ifndef ONSOC_MASTER_INSTALL_H
#define ONSOC_MASTER_INSTALL_H

#include "confined.h"

int onsoc_install_init(void);
void onsoc_install_exit(void);

/* The one place in DRAM that the key passes through. It belongs to onsoc_master_mutex. */
extern struct onsoc_transit *onsoc_transit;

/* Zeroes that, in DRAM and not only in the cache. */
void onsoc_transit_wipe(void);

/*
 * Gives every online CPU the master key. If none has it, @put is first called on one
 * of them, to fill the store and join the holders. Needs cpus_read_lock() and
 * onsoc_master_mutex.
 */
int onsoc_install(int (*put)(void *argument), void *argument);

#endif /* ONSOC_MASTER_INSTALL_H */
