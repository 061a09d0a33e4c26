/* SPDX-License-Identifier: MIT */
/*
 * Masking interrupts so that onsoc-verify can see it. local_irq_save() will not
 * do by itself: it may be a paravirtual call, or only raise a priority mask.
 *
 * A confined function calls onsoc_irqs_mask() before it reads a secret, and
 * returns with interrupts still masked and its registers scrubbed. Its caller
 * brackets it with onsoc_irqs_save() and onsoc_irqs_restore().
 */
#ifndef ONSOC_IRQS_H
#define ONSOC_IRQS_H

#include <linux/irqflags.h>

#ifdef CONFIG_ARM64
#include <asm/daifflags.h>

#define onsoc_irqs_save(flags)		((flags) = local_daif_save())
#define onsoc_irqs_restore(flags)	local_daif_restore(flags)
#elif defined(CONFIG_ARM)
/* The kernel leaves FIQ on. Restoring the flags restores its mask too. */
#define onsoc_irqs_save(flags)		do { local_irq_save(flags); local_fiq_disable(); } while (0)
#define onsoc_irqs_restore(flags)	local_irq_restore(flags)
#else
#define onsoc_irqs_save(flags)		local_irq_save(flags)
#define onsoc_irqs_restore(flags)	local_irq_restore(flags)
#endif

static __always_inline void onsoc_irqs_mask(void)
{
#if defined(CONFIG_X86_64)
	asm volatile("cli" : : : "memory");
#elif defined(CONFIG_ARM64)
	asm volatile("msr daifset, #0xf" : : : "memory");
#else
	asm volatile("cpsid if" : : : "memory");
#endif
}

#endif /* ONSOC_IRQS_H */
