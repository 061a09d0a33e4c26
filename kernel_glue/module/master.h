/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef ONSOC_MASTER_H
#define ONSOC_MASTER_H

#include <onsoc/ioctl.h>

#include "confined.h"

int onsoc_master_init(void);
void onsoc_master_exit(void);

/* Numbers the master keys since loading, from 1. A wrapped key is valid for one generation. */
unsigned int onsoc_master_generation(void);

/* Whether the master key of @generation existed when it was last checked. */
bool onsoc_master_alive(unsigned int generation);

bool onsoc_master_is_in_sram(void);

/* An online CPU that has the master key, or nr_cpu_ids. */
unsigned int onsoc_master_pick_cpu(void);

/*
 * Makes @call in one critical section, with interrupts off. It writes nothing if it fails:
 *
 * -EAGAIN	  not on this CPU, or not in this context
 * -ENOKEY	  the master key of @generation is gone
 * -EKEYREJECTED  the master key is there, but call->key was not wrapped under it
 */
int onsoc_master_call(const struct onsoc_call *call, unsigned int generation);

/* The same on any CPU that has the key. It gives -EAGAIN only in atomic context. */
int onsoc_master_call_anywhere(const struct onsoc_call *call, unsigned int generation);

/* Has each CPU check its copy now, and not only at its next use. Sleeps. */
void onsoc_master_check(void);

/* See ONSOC_IOC_RESUME. */
int onsoc_master_resume(void);

/* Lets the last CPU with the key go offline or into deep idle, as suspend needs. */
void onsoc_master_allow_loss(bool allow);

/* Overrides onsoc_master_allow_loss() while protected memory exists, which would be lost. */
void onsoc_master_retain(bool retain);

void onsoc_master_status(struct onsoc_status *status);

#endif /* ONSOC_MASTER_H */
