/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef ONSOC_MASTER_H
#define ONSOC_MASTER_H

#include <onsoc/ioctl.h>

#include "confined.h"

int onsoc_master_init(void);
void onsoc_master_exit(void);

/* Counts the master keys since loading, from 1. A wrapped key belongs to one. */
unsigned int onsoc_master_generation(void);

/* Whether that master key still exists, as far as anyone has noticed. */
bool onsoc_master_alive(unsigned int generation);

bool onsoc_master_is_in_sram(void);

/* An online CPU that has the master key, or nr_cpu_ids. */
unsigned int onsoc_master_pick_cpu(void);

/*
 * Makes @call in one stretch with interrupts off. It writes nothing if it fails:
 *
 * -EAGAIN	  not on this CPU, or not in this context
 * -ENOKEY	  the master key of @generation is gone
 * -EKEYREJECTED  the master key is there, but call->key was not wrapped under it
 */
int onsoc_master_call(const struct onsoc_call *call, unsigned int generation);

/* The same on whichever CPU can, so never -EAGAIN in a context that may sleep. */
int onsoc_master_call_anywhere(const struct onsoc_call *call, unsigned int generation);

/* Has each CPU check its copy now, and not only at its next use. Sleeps. */
void onsoc_master_check(void);

/* See ONSOC_IOC_RESUME. */
int onsoc_master_resume(void);

/* While the system is on its way to sleep, the last copy may go. */
void onsoc_master_allow_loss(bool allow);

/* Overrules that, for the sake of data that nobody could supply again. */
void onsoc_master_retain(bool retain);

void onsoc_master_status(struct onsoc_status *status);

#endif /* ONSOC_MASTER_H */
