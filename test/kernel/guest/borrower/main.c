// SPDX-License-Identifier: GPL-2.0-only
/* For test guests only: runs confined code on onsoc.ko's stacks, on all CPUs at once, at load. */

#include <linux/mm.h>
#include <linux/module.h>
#include <linux/smp.h>

#include <onsoc/irqs.h>
#include <onsoc/onchip.h>

#include "mix.h"

static atomic_t wrong_results;

static void compare_results(void *unused)
{
	for (unsigned int key = 0; key < 1000; key++) {
		unsigned int step = smp_processor_id() + 3, result;
		unsigned long flags;

		onsoc_irqs_save(flags);
		result = confined_mix(&key, step);
		onsoc_irqs_restore(flags);
		if (result != mix(key, step))
			atomic_inc(&wrong_results);
	}
}

static bool loans_nest(void)
{
	u8 *outer = onsoc_onchip_acquire(100), *inner = onsoc_onchip_acquire(1);
	bool is_right = inner + ONSOC_ONCHIP_ALIGNMENT == outer && is_vmalloc_addr(inner);

	onsoc_onchip_release(inner, 1);
	is_right = is_right && irqs_disabled();
	onsoc_onchip_release(outer, 100);
	return is_right && !irqs_disabled();
}

static int __init borrower_init(void)
{
	if (!onsoc_onchip_stack_size())
		return -ENODEV;
	on_each_cpu(compare_results, NULL, true);
	return loans_nest() && !atomic_read(&wrong_results) ? 0 : -EILSEQ;
}

static void __exit borrower_exit(void)
{
}

module_init(borrower_init);
module_exit(borrower_exit);

MODULE_DESCRIPTION("Borrows on-chip stacks");
MODULE_LICENSE("GPL");
