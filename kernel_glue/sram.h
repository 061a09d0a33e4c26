/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef ONSOC_SRAM_H
#define ONSOC_SRAM_H

#include <linux/types.h>

struct onsoc_sram {
	u8 *memory;
	phys_addr_t physical;
	size_t size;
	struct gen_pool *pool;
};

/* Takes zeroed memory from the first mmio-sram device that has enough, aligned to @size. */
int onsoc_sram_alloc(struct onsoc_sram *sram, size_t size);

/* Wipes it, and gives it back. */
void onsoc_sram_free(struct onsoc_sram *sram);

#endif /* ONSOC_SRAM_H */
