/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef ONSOC_REGISTERS_H
#define ONSOC_REGISTERS_H

/* Stops the kernel from printing the debug registers. */
int onsoc_registers_init(void);

/* Takes all of a CPU's breakpoints, unless we have them already. Needs cpus_read_lock(). */
int onsoc_registers_claim(unsigned int cpu);

/* Clears this CPU's key registers. */
void onsoc_registers_wipe(void);

/* Clears every CPU's key registers, and releases its breakpoints. */
void onsoc_registers_exit(void);

#endif /* ONSOC_REGISTERS_H */
