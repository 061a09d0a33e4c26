// SPDX-License-Identifier: GPL-2.0-only
/* Picks the fastest AES back end that the CPU has, and that gets a known answer right. */

#include <linux/module.h>
#include <linux/string.h>

#include "backend.h"

#define BACKEND_NAME(name, usable) #name,
#define BACKEND_USABLE(name, usable) usable,

static const char *const names[] = { ONSOC_BACKENDS(BACKEND_NAME) };
static enum onsoc_backend chosen __ro_after_init;

static char *wanted;
module_param_named(aes, wanted, charp, 0444);
MODULE_PARM_DESC(aes, "The AES back end to use (default: the fastest)");

const char *onsoc_backend_name(void)
{
	return names[chosen];
}

int onsoc_backend_call(const struct onsoc_call *call, const u8 *sram)
{
	if (call->run)
		return call->run(call, sram, chosen);
	return onsoc_confined_call(call->out, call->in, call->iv, sram, call, chosen);
}

/* FIPS 197, appendix C.3, in enough blocks at once to fill the widest loop. */
static bool __init passes_known_answer_test(void)
{
	static const u8 expected[ONSOC_AES_BLOCK_SIZE] __initconst = {
		0x8e, 0xa2, 0xb7, 0xca, 0x51, 0x67, 0x45, 0xbf,
		0xea, 0xfc, 0x49, 0x90, 0x4b, 0x49, 0x60, 0x89,
	};
	static u8 blocks[65][ONSOC_AES_BLOCK_SIZE] __initdata;
	u8 raw[32] __aligned(sizeof(long));
	struct onsoc_aes_key key;
	struct onsoc_call wrap = {
		.routine = ONSOC_WRAP, .out = &key, .in = raw, .format = sizeof(raw),
	};
	struct onsoc_call encrypt = {
		.routine = ONSOC_ECB_ENCRYPT, .key = &key,
		.out = blocks, .in = blocks[0], .size = sizeof(blocks),
	};
	unsigned long flags;
	int i, j, err;

	for (i = 0; i < sizeof(raw); i++)
		raw[i] = i;
	for (i = 0; i < ARRAY_SIZE(blocks); i++)
		for (j = 0; j < ONSOC_AES_BLOCK_SIZE; j++)
			blocks[i][j] = 0x11 * j;

	onsoc_simd_begin();
	onsoc_irqs_save(flags);
	/* The test's key is public, and serves as its own master key. */
	err = onsoc_backend_call(&wrap, raw) ?: onsoc_backend_call(&encrypt, raw);
	onsoc_irqs_restore(flags);
	onsoc_simd_end();

	for (i = 0; i < ARRAY_SIZE(blocks); i++)
		err |= memcmp(blocks[i], expected, sizeof(expected));
	return !err;
}

int __init onsoc_backend_init(void)
{
	const bool usable[] = { ONSOC_BACKENDS(BACKEND_USABLE) };

#ifdef CONFIG_XEN_PV
	if (cpu_feature_enabled(X86_FEATURE_XENPV)) {
		pr_err("a paravirtualised Xen guest cannot mask interrupts\n");
		return -ENODEV;
	}
#endif
	for (chosen = 0; chosen < ARRAY_SIZE(names); chosen++) {
		if (!usable[chosen] || (wanted && strcmp(wanted, names[chosen])))
			continue;
		if (passes_known_answer_test())
			return 0;
		pr_warn("the AES back end %s fails its known-answer test\n", names[chosen]);
	}
	pr_err("this CPU cannot run %s\n", wanted ?: "any AES back end");
	return -ENODEV;
}
