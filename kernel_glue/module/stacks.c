// SPDX-License-Identifier: GPL-2.0-only
/*
 * <onsoc/onchip.h> for the kernel: stacks in SRAM, for -fonsoc-overflow=onchip.
 *
 * Interrupts are masked for the whole of a loan, which also rules out preemption.
 * So no exception frame lands on such a stack, and nothing that expects the
 * task's own stack runs: not the scheduler, not the unwinder, and not the
 * VMAP_STACK check on exception entry, which tests one bit of the stack pointer.
 * Only a fault in the borrower gets there, and that is an oops in any case.
 */

#include <linux/io.h>
#include <linux/log2.h>
#include <linux/module.h>
#include <linux/slab.h>
#include <linux/smp.h>

#include <onsoc/irqs.h>
#include <onsoc/onchip.h>

#include "arch.h"
#include "sram.h"
#include "stacks.h"

#define NO_CPU -1

static unsigned int stack_count;
module_param_named(stacks, stack_count, uint, 0444);
MODULE_PARM_DESC(stacks, "The stacks in SRAM that other modules may borrow (default: 0)");

static unsigned int stack_size = 16384;
module_param(stack_size, uint, 0444);
MODULE_PARM_DESC(stack_size, "The bytes in each: a power of two, and whole pages (default: 16384)");

struct stack {
	struct onsoc_sram sram;
	/* A mapping of its own: cached, and between vmalloc's guard pages. */
	u8 *memory;
	atomic_t cpu;
	/* The rest belongs to that CPU. Its loans nest, from the top down. */
	size_t lent;
	unsigned long irq_flags;
};

static struct stack *stacks;

size_t onsoc_onchip_stack_size(void)
{
	return stack_count ? stack_size : 0;
}
EXPORT_SYMBOL_GPL(onsoc_onchip_stack_size);

static struct stack *this_cpus_stack(void)
{
	for (unsigned int i = 0; i < stack_count; i++) {
		if (atomic_read(&stacks[i].cpu) == smp_processor_id())
			return &stacks[i];
	}
	return NULL;
}

/* Borrowers cannot be interrupted and wait for no second stack, so this ends. */
static struct stack *wait_for_stack(void)
{
	for (unsigned int i = smp_processor_id(); ; i++) {
		struct stack *stack = &stacks[i % stack_count];

		if (atomic_cmpxchg_acquire(&stack->cpu, NO_CPU, smp_processor_id()) == NO_CPU)
			return stack;
		cpu_relax();
	}
}

static size_t loan_size(size_t size)
{
	return ALIGN(size ?: 1, ONSOC_ONCHIP_ALIGNMENT);
}

static void *refuse(size_t size)
{
	pr_err_ratelimited("no on-chip stack of %zu bytes: see the parameters stacks and stack_size\n",
			   size);
	return NULL;
}

void *onsoc_onchip_acquire(size_t size)
{
	struct stack *stack;
	unsigned long flags;

	if (!stack_count || size > stack_size || in_nmi())
		return refuse(size);
	onsoc_irqs_save(flags);
	stack = this_cpus_stack() ?: wait_for_stack();
	if (loan_size(size) > stack_size - stack->lent) {
		onsoc_irqs_restore(flags);
		return refuse(size);
	}
	if (!stack->lent)
		stack->irq_flags = flags;
	stack->lent += loan_size(size);
	onsoc_touch(stack->memory);
	onsoc_touch(stack->memory + stack_size - 1);
	return stack->memory + stack_size - stack->lent;
}
EXPORT_SYMBOL_GPL(onsoc_onchip_acquire);

void onsoc_onchip_release(void *memory, size_t size)
{
	struct stack *stack = this_cpus_stack();
	unsigned long flags;

	if (WARN_ON(!stack || memory != stack->memory + stack_size - stack->lent))
		return;
	/* The borrower's zeros must reach the SRAM itself, which may outlast a reset. */
	onsoc_write_back(memory, stack->sram.physical + stack_size - stack->lent, loan_size(size));
	stack->lent -= loan_size(size);
	if (stack->lent)
		return;
	flags = stack->irq_flags;
	atomic_set_release(&stack->cpu, NO_CPU);
	onsoc_irqs_restore(flags);
}
EXPORT_SYMBOL_GPL(onsoc_onchip_release);

static int __init create_stack(struct stack *stack)
{
	if (onsoc_sram_alloc(&stack->sram, stack_size)) {
		pr_err("stacks=%u stack_size=%u: the SRAM given by sram= has no room for them\n",
		       stack_count, stack_size);
		return -ENODEV;
	}
	stack->memory = memremap(stack->sram.physical, stack_size, MEMREMAP_WB);
	if (!stack->memory) {
		onsoc_sram_free(&stack->sram);
		return -ENOMEM;
	}
	atomic_set(&stack->cpu, NO_CPU);
	return 0;
}

int __init onsoc_stacks_init(void)
{
	int err = 0;

	if (!stack_count)
		return 0;
	if (!is_power_of_2(stack_size) || stack_size < PAGE_SIZE) {
		pr_err("stack_size=%u: it must be a power of two, and at least a page\n", stack_size);
		return -EINVAL;
	}
	stacks = kcalloc(stack_count, sizeof(*stacks), GFP_KERNEL | __GFP_NOWARN);
	if (!stacks)
		return -ENOMEM;
	for (unsigned int i = 0; !err && i < stack_count; i++)
		err = create_stack(&stacks[i]);
	if (err)
		onsoc_stacks_exit();
	return err;
}

void onsoc_stacks_exit(void)
{
	for (unsigned int i = 0; i < stack_count && stacks[i].memory; i++) {
		memunmap(stacks[i].memory);
		onsoc_sram_free(&stacks[i].sram);
	}
	kfree(stacks);
}
