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

/* Whether the parameter `sram` names any device-tree node. */
bool onsoc_sram_is_named(void);

/* Finds the pools of those nodes, and tests their free memory. Until then there is no SRAM. */
int onsoc_sram_init(void);

/* Takes zeroed memory from the first pool that has enough, aligned to @size. */
int onsoc_sram_alloc(struct onsoc_sram *sram, size_t size);

/* Overwrites @sram, and leaves it zeroed. -EIO if it does not read back as it was written. */
int onsoc_sram_test(struct onsoc_sram *sram);

void onsoc_sram_wipe(const struct onsoc_sram *sram);

/* Wipes all that is allocated, and its cache lines. Takes no lock, so a panic may call it. */
void onsoc_sram_wipe_all(void);

/* Wipes @sram, and returns it to its pool. */
void onsoc_sram_free(struct onsoc_sram *sram);

#endif /* ONSOC_SRAM_H */
