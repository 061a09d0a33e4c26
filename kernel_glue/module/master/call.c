// SPDX-License-Identifier: GPL-2.0-only
/*
 * Uses the master key.
 *
 * What keeps a disk safe is that every AES routine checks the master key against
 * the wrapped key before it writes anything. If that check fails, it is repeated
 * with `test_key`, a dummy key that is known to be wrapped correctly, to tell a
 * lost master key from a damaged wrapped key.
 */

#include <linux/module.h>
#include <linux/sched/clock.h>
#include <asm/simd.h>

#include "backend.h"
#include "master.h"
#include "master/call.h"
#include "master/holders.h"
#include "master/idle.h"
#include "store/store.h"

static bool time_stretches;
module_param(time_stretches, bool, 0644);
MODULE_PARM_DESC(time_stretches, "Record the longest time with interrupts off (default: off)");

static DEFINE_PER_CPU(u32, longest_irqs_off_ns);

static struct onsoc_aes_key test_key;

/* Encrypting no data only checks the key. */
static const struct onsoc_call check_master_key = {
	.routine = ONSOC_ECB_ENCRYPT, .key = &test_key,
};

/* On arm64 preemption may stay on, so only the mask protects the registers. */
unsigned long onsoc_section_begin(void)
{
	unsigned long flags;

	onsoc_simd_begin();
	onsoc_irqs_save(flags);
	return flags;
}

void onsoc_section_end(unsigned long flags)
{
	onsoc_irqs_restore(flags);
	onsoc_simd_end();
}

int onsoc_test_key_wrap(void)
{
	static const u8 any_key[ONSOC_AES_BLOCK_SIZE];
	const struct onsoc_call wrap = {
		.routine = ONSOC_WRAP, .out = &test_key, .in = any_key, .format = sizeof(any_key),
	};

	return onsoc_backend_call(&wrap, onsoc_store->address());
}

int onsoc_test_key_check(void)
{
	return onsoc_backend_call(&check_master_key, onsoc_store->address());
}

/* Wrapping and deriving check nothing, so they would succeed under a wrong master key. */
static bool makes_key(const struct onsoc_call *call)
{
	return !call->run && (call->routine == ONSOC_WRAP || call->routine == ONSOC_DERIVE);
}

/* Why this CPU has no master key of @generation. */
static int absence(unsigned int generation)
{
	if (!onsoc_master_alive(generation))
		return -ENOKEY;
	return onsoc_master_is_sealed() ? -EKEYEXPIRED : -EAGAIN;
}

static int call_here(const struct onsoc_call *call, unsigned int generation, bool *lost)
{
	bool holder = cpumask_test_cpu(smp_processor_id(), onsoc_holders());
	int err;

	lockdep_assert_irqs_disabled();
	smp_rmb(); /* Pairs with onsoc_holders_join(): the key, test_key and generation are current. */
	if (!holder || generation != onsoc_master_generation())
		return absence(generation);

	err = makes_key(call) ? onsoc_test_key_check() : 0;
	err = err ?: onsoc_backend_call(call, onsoc_store->address());
	if (err != -EKEYREJECTED || !onsoc_test_key_check())
		return err;

	onsoc_holders_leave(ONSOC_KEY_IS_WRONG);
	*lost = true;
	return absence(generation);
}

static int timed_call_here(const struct onsoc_call *call, unsigned int generation, bool *lost)
{
	u64 start = local_clock();
	int err = call_here(call, generation, lost);
	u32 elapsed = min_t(u64, local_clock() - start, U32_MAX);

	if (elapsed > __this_cpu_read(longest_irqs_off_ns))
		__this_cpu_write(longest_irqs_off_ns, elapsed);
	return err;
}

static void report_loss(unsigned int cpu, int err)
{
	if (err == -ENOKEY)
		pr_warn("the master key is lost; no key works until `onsocctl resume`\n");
	else if (err == -EKEYEXPIRED)
		pr_warn("only the sealed copy of the master key is left; run `onsocctl unseal`\n");
	else
		pr_warn("CPU %u has lost the master key, and hands its work to others\n", cpu);
	onsoc_idle_update_soon();
}

int onsoc_master_call(const struct onsoc_call *call, unsigned int generation)
{
	unsigned long flags;
	bool lost = false;
	int cpu, err;

	if (irqs_disabled() || !may_use_simd())
		return -EAGAIN;

	flags = onsoc_section_begin();
	cpu = smp_processor_id();
	if (READ_ONCE(time_stretches))
		err = timed_call_here(call, generation, &lost);
	else
		err = call_here(call, generation, &lost);
	onsoc_section_end(flags);

	if (lost)
		report_loss(cpu, err);
	return err;
}

struct remote_call {
	const struct onsoc_call *call;
	unsigned int generation;
};

static int make_remote_call(void *argument)
{
	const struct remote_call *remote = argument;

	return onsoc_master_call(remote->call, remote->generation);
}

int onsoc_master_call_anywhere(const struct onsoc_call *call, unsigned int generation)
{
	struct remote_call remote = { call, generation };
	int err = onsoc_master_call(call, generation);

	if (preempt_count() || irqs_disabled())
		return err;

	/* -ENXIO: the CPU went offline meanwhile. */
	while (err == -EAGAIN || err == -ENXIO) {
		unsigned int cpu = onsoc_master_pick_cpu();

		if (cpu < nr_cpu_ids)
			err = smp_call_on_cpu(cpu, make_remote_call, &remote, false);
		else
			err = absence(generation);
	}
	return err;
}

void onsoc_master_check(void)
{
	struct remote_call remote = { &check_master_key, onsoc_master_generation() };
	unsigned int cpu;

	might_sleep();
	for_each_cpu_and(cpu, onsoc_holders(), cpu_online_mask)
		smp_call_on_cpu(cpu, make_remote_call, &remote, false);
}

void onsoc_calls_status(struct onsoc_status *status)
{
	unsigned int cpu;

	if (READ_ONCE(time_stretches))
		status->flags |= ONSOC_STATUS_TIMED;
	for_each_possible_cpu(cpu)
		status->longest_irqs_off_ns = max_t(u64, status->longest_irqs_off_ns,
						    per_cpu(longest_irqs_off_ns, cpu));
}
