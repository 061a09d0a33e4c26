// SPDX-License-Identifier: GPL-2.0-only
/*
 * Which CPUs have the master key. Firmware and hypervisors clear it without notice,
 * so this record may be out of date: call.c checks the key at every use.
 */

#include <linux/delay.h>
#include <linux/smp.h>
#include <linux/spinlock.h>

#include "master.h"
#include "master/holders.h"
#include "store/store.h"

#define PANIC_PATIENCE_MS 1000

DEFINE_MUTEX(onsoc_master_mutex);

/* Guards changes to all of these. It is raw because the idle loop takes it. Readers need none. */
static DEFINE_RAW_SPINLOCK(holders_lock);
static struct cpumask holders;
static unsigned int keeper = UINT_MAX;
static unsigned int current_generation;
static bool has_sealed_copy, loss_allowed;
static u64 losses;

const struct cpumask *onsoc_holders(void)
{
	return &holders;
}

unsigned int onsoc_master_generation(void)
{
	return READ_ONCE(current_generation);
}

bool onsoc_master_has_sealed_copy(void)
{
	return READ_ONCE(has_sealed_copy);
}

bool onsoc_master_is_sealed(void)
{
	return onsoc_master_has_sealed_copy() && cpumask_empty(&holders);
}

bool onsoc_master_alive(unsigned int generation)
{
	return (!cpumask_empty(&holders) || onsoc_master_has_sealed_copy()) &&
	       generation == onsoc_master_generation();
}

unsigned int onsoc_master_pick_cpu(void)
{
	return cpumask_any_and_distribute(&holders, cpu_online_mask);
}

void onsoc_master_allow_loss(bool allow)
{
	guard(raw_spinlock_irqsave)(&holders_lock);
	loss_allowed = allow;
}

void onsoc_holders_new_generation(void)
{
	guard(raw_spinlock_irqsave)(&holders_lock);
	WRITE_ONCE(current_generation, current_generation + 1);
}

void onsoc_holders_join(void)
{
	lockdep_assert_irqs_disabled();
	smp_wmb(); /* Pairs with call_here(). */
	guard(raw_spinlock)(&holders_lock);
	if (onsoc_store->per_cpu)
		cpumask_set_cpu(smp_processor_id(), &holders);
	else
		cpumask_copy(&holders, cpu_possible_mask);
}

static void count_loss(void)
{
	lockdep_assert_held(&holders_lock);
	if (cpumask_empty(&holders) && !has_sealed_copy)
		losses++;
}

static bool may_leave(enum onsoc_departure why)
{
	lockdep_assert_held(&holders_lock);
	if (why == ONSOC_KEY_IS_WRONG || loss_allowed)
		return true;
	if (why == ONSOC_GOING_IDLE && smp_processor_id() == keeper)
		return false;
	return cpumask_weight(&holders) > 1;
}

bool onsoc_holders_leave(enum onsoc_departure why)
{
	guard(raw_spinlock_irqsave)(&holders_lock);
	if (!cpumask_test_cpu(smp_processor_id(), &holders))
		return true;
	if (!may_leave(why))
		return false;

	if (onsoc_store->per_cpu) {
		cpumask_clear_cpu(smp_processor_id(), &holders);
		onsoc_store->wipe();
	} else {
		cpumask_clear(&holders);
	}
	count_loss();
	return true;
}

unsigned int onsoc_holders_choose_keeper(void)
{
	guard(raw_spinlock_irqsave)(&holders_lock);
	keeper = cpumask_first(&holders);
	return keeper;
}

void onsoc_holders_set_sealed_copy(bool exists)
{
	lockdep_assert_held(&onsoc_master_mutex);
	guard(raw_spinlock_irqsave)(&holders_lock);
	if (has_sealed_copy == exists)
		return;
	WRITE_ONCE(has_sealed_copy, exists);
	count_loss();
}

/*
 * A CPU that takes this interrupt is outside any critical section. A shared key is
 * wiped only after all have, since one that changed in mid-call would corrupt data.
 */
static void wipe_own_copy(void *pending)
{
	if (onsoc_store->per_cpu)
		onsoc_store->wipe();
	if (pending)
		atomic_dec(pending);
}

void onsoc_holders_wipe(void)
{
	lockdep_assert_held(&onsoc_master_mutex);
	scoped_guard(raw_spinlock_irqsave, &holders_lock)
		cpumask_clear(&holders);
	on_each_cpu(wipe_own_copy, NULL, true);
	if (!onsoc_store->per_cpu)
		onsoc_store->wipe();
}

/* Any lock may be held for good by now, and any CPU may never answer. */
void onsoc_master_wipe_in_panic(void)
{
	static DEFINE_PER_CPU(call_single_data_t, requests);
	static atomic_t started, pending;
	unsigned int cpu;

	guard(irqsave)();
	cpumask_clear(&holders);
	if (!atomic_xchg(&started, 1)) {
		for_each_online_cpu(cpu) {
			if (cpu == smp_processor_id())
				continue;
			atomic_inc(&pending);
			INIT_CSD(per_cpu_ptr(&requests, cpu), wipe_own_copy, &pending);
			smp_call_function_single_async(cpu, per_cpu_ptr(&requests, cpu));
		}
		for (int waited = 0; atomic_read(&pending) && waited < PANIC_PATIENCE_MS; waited++)
			mdelay(1);
	}
	onsoc_store->wipe();
}

void onsoc_holders_status(struct onsoc_status *status)
{
	guard(raw_spinlock_irqsave)(&holders_lock);
	status->online_cpus = num_online_cpus();
	status->cpus_with_key = cpumask_weight_and(&holders, cpu_online_mask);
	status->master_key_losses = losses;
	if (has_sealed_copy)
		status->flags |= ONSOC_STATUS_SEAL_PREPARED;
	if (onsoc_master_is_sealed())
		status->flags |= ONSOC_STATUS_SEALED;
}
