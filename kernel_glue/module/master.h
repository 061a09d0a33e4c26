/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The master key, which master/ implements. It is in one of three states:
 *
 * present	at least one CPU can use it
 * sealed	none can, but a sealed copy exists, so the same key can come back
 * lost		neither; onsoc_master_resume() starts a new generation
 */
#ifndef ONSOC_MASTER_H
#define ONSOC_MASTER_H

#include <onsoc/ioctl.h>

#include "confined.h"

int onsoc_master_init(void);
void onsoc_master_exit(void);
void onsoc_master_status(struct onsoc_status *status);

/* Numbers the master keys since loading, from 1. A wrapped key is valid for one generation. */
unsigned int onsoc_master_generation(void);

/* Whether the master key of @generation was present or sealed when it was last checked. */
bool onsoc_master_alive(unsigned int generation);

bool onsoc_master_is_sealed(void);
bool onsoc_master_has_sealed_copy(void);
bool onsoc_master_is_in_sram(void);

/* An online CPU that has the master key, or nr_cpu_ids. */
unsigned int onsoc_master_pick_cpu(void);

/*
 * Makes @call in one critical section, with interrupts off. It writes nothing if it fails:
 *
 * -EAGAIN	  not on this CPU, or not in this context
 * -EKEYEXPIRED	  the master key is sealed
 * -ENOKEY	  the master key of @generation is lost
 * -EKEYREJECTED  the master key is there, but call->key was not wrapped under it
 */
int onsoc_master_call(const struct onsoc_call *call, unsigned int generation);

/* The same on any CPU that has the key. It gives -EAGAIN only in atomic context. */
int onsoc_master_call_anywhere(const struct onsoc_call *call, unsigned int generation);

/* Has each CPU check its copy now, and not only at its next use. Sleeps. */
void onsoc_master_check(void);

/* See ONSOC_IOC_RESUME. */
int onsoc_master_resume(void);

/* See ONSOC_IOC_PREPARE_SEAL and those after it. These leave the key's users to the caller. */
int onsoc_master_make_sealed_copy(const u8 *sealing_key);
void onsoc_master_forget_sealed_copy(void);
int onsoc_master_seal(void);
int onsoc_master_unseal(const u8 *sealing_key);

/* Lets the last CPU with the key go offline or into deep idle, as suspend needs. */
void onsoc_master_allow_loss(bool allow);

/* Wipes the key from every CPU. The first sleeps; the second works in any context, once. */
void onsoc_master_wipe(void);
void onsoc_master_wipe_in_panic(void);

#endif /* ONSOC_MASTER_H */
