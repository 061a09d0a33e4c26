// SPDX-License-Identifier: GPL-2.0-only
/*
 * For test guests only: does to the master key what firmware, a hypervisor or a
 * bug might. Each parameter is an action on the CPU that accesses it.
 */

#include <linux/module.h>

#include <onsoc/irqs.h>

#include "arch.h"

#define ACTION(name, getter, setter)						\
	static const struct kernel_param_ops name##_ops = { .get = getter, .set = setter }; \
	module_param_cb(name, &name##_ops, NULL, 0600)

/* The registers inverted, so that telling the host the key does not put it in DRAM. */
static int show_inverted(char *text, const struct kernel_param *param)
{
	int size = 0;

	for (int i = 0; i < ONSOC_KEY_REGISTERS; i++) {
		unsigned long flags, inverted;

		onsoc_irqs_save(flags);
		inverted = ~onsoc_read_key_register(i);
		OPTIMIZER_HIDE_VAR(inverted);
		onsoc_irqs_restore(flags);
		size += sprintf(text + size, "%lx ", inverted);
	}
	return size;
}

static int flip_one_bit(const char *value, const struct kernel_param *param)
{
	const int last = ONSOC_KEY_REGISTERS - 1;

	guard(irqsave)();
	onsoc_write_key_register(last, onsoc_read_key_register(last) ^ BIT(5));
	return 0;
}

/* The control of the search for the master key. */
static int leak_to_dram(const char *value, const struct kernel_param *param)
{
	static unsigned long copy[ONSOC_KEY_REGISTERS];

	for (int i = 0; i < ONSOC_KEY_REGISTERS; i++)
		WRITE_ONCE(copy[i], onsoc_read_key_register(i));
	return 0;
}

static int print_backtrace(const char *value, const struct kernel_param *param)
{
	WARN(true, "tamper: a backtrace, as asked\n");
	return 0;
}

/* As KVM loads a guest's: takes "INDEX VALUE". */
static int overwrite_register(const char *value, const struct kernel_param *param)
{
	unsigned long word;
	int index;

	if (sscanf(value, "%d %lx", &index, &word) != 2)
		return -EINVAL;
	guard(irqsave)();
	onsoc_write_key_register(index, word);
	return 0;
}

#ifdef CONFIG_ARM
static bool fiq_is_masked(void)
{
	return arch_local_save_flags() & PSR_F_BIT;
}

static int show_fiq_mask(char *text, const struct kernel_param *param)
{
	bool by_kernel, by_mask, by_save;
	unsigned long flags;

	scoped_guard(irqsave) {
		by_kernel = fiq_is_masked();
		onsoc_irqs_mask();
		by_mask = fiq_is_masked();
	}
	onsoc_irqs_save(flags);
	by_save = fiq_is_masked();
	onsoc_irqs_restore(flags);
	return sprintf(text, "local_irq_save=%d mask=%d save=%d restore=%d", by_kernel, by_mask,
		       by_save, fiq_is_masked());
}

ACTION(fiq, show_fiq_mask, NULL);
#endif

ACTION(overwrite, NULL, overwrite_register);
ACTION(inverted, show_inverted, NULL);
ACTION(flip, NULL, flip_one_bit);
ACTION(leak, NULL, leak_to_dram);
ACTION(warn, NULL, print_backtrace);

MODULE_DESCRIPTION("Tampers with onsoc's master key and pages, for its tests");
MODULE_LICENSE("GPL");
