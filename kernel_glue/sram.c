// SPDX-License-Identifier: GPL-2.0-only
/* On-chip SRAM, as the device tree declares it. */

#include <linux/genalloc.h>
#include <linux/io.h>
#include <linux/of.h>
#include <linux/of_platform.h>
#include <linux/platform_device.h>

#include "sram.h"

static void wipe(struct onsoc_sram *sram)
{
	memset_io((void __iomem __force *)sram->memory, 0, sram->size);
}

static bool alloc_from(struct onsoc_sram *sram, struct device_node *node)
{
	struct platform_device *device = of_find_device_by_node(node);
	struct genpool_data_align alignment = { sram->size };
	unsigned long address;

	if (!device)
		return false;
	sram->pool = gen_pool_get(&device->dev, NULL);
	put_device(&device->dev);
	if (!sram->pool)
		return false;
	address = gen_pool_alloc_algo(sram->pool, sram->size, gen_pool_first_fit_align, &alignment);
	sram->memory = (u8 *)address;
	sram->physical = gen_pool_virt_to_phys(sram->pool, address);
	return address;
}

int onsoc_sram_alloc(struct onsoc_sram *sram, size_t size)
{
	struct device_node *node;

	*sram = (struct onsoc_sram){ .size = size };
	if (!IS_ENABLED(CONFIG_SRAM))
		return -ENODEV;

	for_each_compatible_node(node, NULL, "mmio-sram") {
		if (alloc_from(sram, node)) {
			of_node_put(node);
			wipe(sram);
			return 0;
		}
	}
	return -ENODEV;
}

void onsoc_sram_free(struct onsoc_sram *sram)
{
	if (!IS_ENABLED(CONFIG_SRAM))
		return;
	wipe(sram);
	gen_pool_free(sram->pool, (unsigned long)sram->memory, sram->size);
}
