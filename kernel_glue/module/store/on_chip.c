// SPDX-License-Identifier: GPL-2.0-only
/* The master key in on-chip SRAM, where all CPUs share it. */

#include <linux/errno.h>
#include <linux/init.h>
#include <linux/printk.h>

#include <onsoc/aes_key.h>

#include "sram.h"
#include "store/store.h"

static struct onsoc_sram key;

/* Called only while the module loads. */
static int __ref open_sram(void)
{
	int err;

	if (!onsoc_sram_is_named()) {
		pr_err("store=sram needs sram=PATH, the device-tree node that onsoc may overwrite\n");
		return -EINVAL;
	}
	err = onsoc_sram_init();
	if (err)
		return err;
	err = onsoc_sram_alloc(&key, ONSOC_AES_MASTER_SIZE);
	if (err)
		pr_err("the SRAM has no room for the master key\n");
	return err;
}

static void close_sram(void)
{
	onsoc_sram_free(&key);
}

static u8 *address(void)
{
	return key.memory;
}

static void wipe(void)
{
	onsoc_sram_wipe(&key);
}

/* SRAM that has lost its power would give a known key, such as all zeros. */
static int test(void)
{
	return onsoc_sram_test(&key);
}

const struct onsoc_store_ops onsoc_sram_store = {
	.id = ONSOC_STORE_SRAM,
	.name = "sram",
	.description = "on-chip SRAM",
	.open = open_sram,
	.close = close_sram,
	.address = address,
	.wipe = wipe,
	.test = test,
};
