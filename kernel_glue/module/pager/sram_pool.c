// SPDX-License-Identifier: GPL-2.0-only

#include <linux/io.h>
#include <linux/slab.h>

#include "arch.h"
#include "sram.h"
#include "sram_pool.h"

static int acquire(struct onsoc_pool_page *page)
{
	struct onsoc_sram *sram __free(kfree) = kmalloc(sizeof(*sram), GFP_KERNEL);
	int err = sram ? onsoc_sram_alloc(sram, PAGE_SIZE) : -ENOMEM;

	if (err)
		return err;
	/* The SRAM driver's own mapping is uncached, where atomic operations may not work. */
	page->memory = memremap(sram->physical, PAGE_SIZE, MEMREMAP_WB);
	if (!page->memory) {
		onsoc_sram_free(sram);
		return -ENOMEM;
	}
	page->physical = sram->physical;
	page->private = no_free_ptr(sram);
	return 0;
}

static void release(struct onsoc_pool_page *page)
{
	memunmap(page->memory);
	onsoc_sram_free(page->private);
	kfree(page->private);
}

/* The zeros must reach the SRAM itself, which may outlast a reset. */
static void wipe(struct onsoc_pool_page *page)
{
	memzero_explicit(page->memory, PAGE_SIZE);
	onsoc_write_back(page->memory, page->physical, PAGE_SIZE);
}

const struct onsoc_pool onsoc_sram_pool = {
	.acquire = acquire,
	.release = release,
	.wipe = wipe,
};
