/* SPDX-License-Identifier: GPL-2.0-only */
/* Which CPUs have the master key. master.h has the questions that others may ask. */
#ifndef ONSOC_MASTER_HOLDERS_H
#define ONSOC_MASTER_HOLDERS_H

#include <linux/cpumask.h>
#include <linux/mutex.h>

#include <onsoc/ioctl.h>

/*
 * Held to make, copy, seal or restore the master key. It nests inside cpus_read_lock().
 * Using the key needs no lock, and a CPU may drop its copy at any time.
 */
extern struct mutex onsoc_master_mutex;

/* The CPUs that had the key when they were last checked. */
const struct cpumask *onsoc_holders(void);

/* Starts a generation. There are no holders, and no call is under way. */
void onsoc_holders_new_generation(void);

/* Records that this CPU has the key. Interrupts are off. */
void onsoc_holders_join(void);

enum onsoc_departure {
	ONSOC_KEY_IS_WRONG,
	ONSOC_GOING_OFFLINE,	/* Refused to the last holder. */
	ONSOC_GOING_IDLE,	/* Refused to the keeper too. */
};

/* Drops this CPU's copy of the key, or returns false. */
bool onsoc_holders_leave(enum onsoc_departure why);

/* Picks the holder that stays out of deep idle, and returns it, or nr_cpu_ids. */
unsigned int onsoc_holders_choose_keeper(void);

/* While there is a sealed copy, a key with no holder is sealed, and not lost. */
void onsoc_holders_set_sealed_copy(bool exists);

/* Wipes every copy, after the critical sections that use it have ended. */
void onsoc_holders_wipe(void);

void onsoc_holders_status(struct onsoc_status *status);

#endif /* ONSOC_MASTER_HOLDERS_H */
