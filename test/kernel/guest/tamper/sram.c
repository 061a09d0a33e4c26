// SPDX-License-Identifier: GPL-2.0-only
/* For test guests only: plays another user of SRAM, or SRAM that is wired wrongly. */

#include <linux/genalloc.h>
#include <linux/io.h>
#include <linux/module.h>
#include <linux/of.h>
#include <linux/of_platform.h>
#include <linux/platform_device.h>

/* Takes "ADDRESS SIZE BYTE", and fills that physical memory. */
static int fill(const char *value, const struct kernel_param *param)
{
	unsigned long address, size;
	void __iomem *memory;
	u8 byte;

	if (sscanf(value, "%lu %lu %hhu", &address, &size, &byte) != 3)
		return -EINVAL;
	memory = ioremap_wc(address, size);
	if (!memory)
		return -ENOMEM;
	memset_io(memory, byte, size);
	iounmap(memory);
	return 0;
}

/* Takes a node's path, and adds its first page to its pool again, as an undecoded address would. */
static int mirror_page(const char *path, const struct kernel_param *param)
{
	struct device_node *node __free(device_node) = of_find_node_by_path(path);
	struct platform_device *device = of_find_device_by_node(node);
	phys_addr_t start;

	if (!IS_ENABLED(CONFIG_SRAM) || !device)
		return -ENODEV;
	start = device->resource->start;
	return gen_pool_add_virt(gen_pool_get(&device->dev, NULL),
				 (unsigned long)ioremap_wc(start, PAGE_SIZE), start, PAGE_SIZE, -1);
}

static const struct kernel_param_ops fill_ops = { .set = fill };
module_param_cb(fill_sram, &fill_ops, NULL, 0200);

static const struct kernel_param_ops mirror_ops = { .set = mirror_page };
module_param_cb(mirror_sram, &mirror_ops, NULL, 0200);
