/* SPDX-License-Identifier: GPL-2.0-only */
/* The critical sections in which the master key is used. master.h has the calls. */
#ifndef ONSOC_MASTER_CALL_H
#define ONSOC_MASTER_CALL_H

#include <onsoc/ioctl.h>

/* Starts a critical section: the vector registers are ours, and interrupts are off. */
unsigned long onsoc_section_begin(void);
void onsoc_section_end(unsigned long flags);

/* In one: wraps the test key under a new master key. There are no holders. */
int onsoc_test_key_wrap(void);

/* In one: -EKEYREJECTED unless the store has the master key, as this CPU sees it. */
int onsoc_test_key_check(void);

void onsoc_calls_status(struct onsoc_status *status);

#endif /* ONSOC_MASTER_CALL_H */
