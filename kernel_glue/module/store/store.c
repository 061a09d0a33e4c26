// SPDX-License-Identifier: GPL-2.0-only
/* Chooses where the master key is kept. */

#include <linux/module.h>
#include <linux/string.h>

#include "sram.h"
#include "store/store.h"

static const struct onsoc_store_ops *const stores[] = { &onsoc_register_store, &onsoc_sram_store };

static char *wanted = "auto";
module_param_named(store, wanted, charp, 0444);
MODULE_PARM_DESC(store, "Where the master key is kept: sram, registers or auto (the default)");

const struct onsoc_store_ops *onsoc_store __ro_after_init;

static const struct onsoc_store_ops *__init find_store(const char *name)
{
	if (!strcmp(name, "auto"))
		return onsoc_sram_is_named() ? &onsoc_sram_store : &onsoc_register_store;
	for (int i = 0; i < ARRAY_SIZE(stores); i++) {
		if (!strcmp(name, stores[i]->name))
			return stores[i];
	}
	return NULL;
}

int __init onsoc_store_open(void)
{
	onsoc_store = find_store(wanted);
	if (!onsoc_store) {
		pr_err("store=%s: it must be sram, registers or auto\n", wanted);
		return -EINVAL;
	}
	if (onsoc_sram_is_named() && onsoc_store != &onsoc_sram_store) {
		pr_err("store=%s uses no SRAM, so it does not go with sram=\n", wanted);
		return -EINVAL;
	}
	return onsoc_store->open();
}
