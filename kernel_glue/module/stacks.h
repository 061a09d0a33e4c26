/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef ONSOC_STACKS_H
#define ONSOC_STACKS_H

/* Takes the SRAM that <onsoc/onchip.h> lends to other modules. */
int onsoc_stacks_init(void);
void onsoc_stacks_exit(void);

#endif /* ONSOC_STACKS_H */
