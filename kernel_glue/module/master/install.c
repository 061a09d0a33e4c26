// SPDX-License-Identifier: GPL-2.0-only
/* Makes the master key, and copies it from CPU to CPU. */

#include <linux/cpu.h>
#include <linux/gfp.h>
#include <linux/io.h>
#include <linux/random.h>

#include "master.h"
#include "master/call.h"
#include "master/holders.h"
#include "master/idle.h"
#include "master/install.h"
#include "store/store.h"

struct onsoc_transit *onsoc_transit __ro_after_init;

void onsoc_transit_wipe(void)
{
	memzero_explicit(onsoc_transit, sizeof(*onsoc_transit));
	onsoc_write_back(onsoc_transit, virt_to_phys(onsoc_transit), sizeof(*onsoc_transit));
}

/* The RNG leaves ChaCha's state on the stack, as may an interrupt, and its output follows. */
static noinline void wipe_dead_stack(void)
{
	unsigned long dead[240];

	memzero_explicit(dead, sizeof(dead));
}

/* The test key is wrapped in the same critical section, so it matches the new key. */
static int create_here(void *unused)
{
	unsigned long flags;
	u8 *address = onsoc_store->address();
	int err;

	if (onsoc_master_has_sealed_copy())
		return -EKEYEXPIRED;

	/* Outside the critical section: under PREEMPT_RT the RNG takes a sleeping lock. */
	get_random_bytes(onsoc_transit, sizeof(*onsoc_transit));
	wipe_dead_stack();

	flags = onsoc_section_begin();
	if (address)
		onsoc_touch(address);
	onsoc_move_master_key(onsoc_transit, address, ONSOC_TRANSIT_RECEIVE);
	onsoc_transit_wipe();
	err = onsoc_test_key_wrap();
	if (!err) {
		onsoc_holders_new_generation();
		onsoc_holders_join();
	}
	onsoc_section_end(flags);
	return err;
}

static void send_here(void *sent)
{
	unsigned long flags;

	onsoc_irqs_save(flags);
	*(bool *)sent = cpumask_test_cpu(smp_processor_id(), onsoc_holders());
	onsoc_move_master_key(onsoc_transit, NULL, ONSOC_TRANSIT_SEND);
	onsoc_irqs_restore(flags);
}

static void receive_here(void *unused)
{
	unsigned long flags;

	onsoc_irqs_save(flags);
	onsoc_move_master_key(onsoc_transit, NULL, ONSOC_TRANSIT_RECEIVE);
	onsoc_holders_join();
	onsoc_irqs_restore(flags);
}

/* The key is in DRAM between the two calls, so preemption is off. */
static void hand_over(unsigned int from, unsigned int to)
{
	bool sent = false;

	lockdep_assert_held(&onsoc_master_mutex);
	guard(preempt)();
	smp_call_function_single(from, send_here, &sent, true);
	if (sent)
		smp_call_function_single(to, receive_here, NULL, true);
	onsoc_transit_wipe();
}

static int fill_store(int (*put)(void *argument), void *argument)
{
	int err;

	synchronize_rcu(); /* Waits for every critical section that uses the old key. */
	err = onsoc_store->test ? onsoc_store->test() : 0;
	return err ?: smp_call_on_cpu(cpumask_first(cpu_online_mask), put, argument, false);
}

int onsoc_install(int (*put)(void *argument), void *argument)
{
	unsigned int from, to;
	int err;

	lockdep_assert_held(&onsoc_master_mutex);

	err = onsoc_store->reserve ? onsoc_store->reserve() : 0;
	if (err)
		return err;

	onsoc_master_check();
	err = cpumask_empty(onsoc_holders()) ? fill_store(put, argument) : 0;
	if (err)
		return err;
	onsoc_idle_update();

	for_each_cpu_andnot(to, cpu_online_mask, onsoc_holders()) {
		from = onsoc_master_pick_cpu();
		if (from < nr_cpu_ids && from != to)
			hand_over(from, to);
	}
	onsoc_master_check();
	return cpumask_empty(onsoc_holders()) ? -ENOKEY : 0;
}

int onsoc_master_resume(void)
{
	guard(onsoc_cpus_read_lock)();
	guard(mutex)(&onsoc_master_mutex);
	return onsoc_install(create_here, NULL);
}

/* A page of the linear map: it has a physical address, and no access to it can fault. */
int __init onsoc_install_init(void)
{
	onsoc_transit = (void *)get_zeroed_page(GFP_KERNEL);
	return onsoc_transit ? 0 : -ENOMEM;
}

void onsoc_install_exit(void)
{
	free_page((unsigned long)onsoc_transit);
}
