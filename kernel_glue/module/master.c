// SPDX-License-Identifier: GPL-2.0-only
/*
 * The master key: where it is, which CPUs have it, and its use.
 *
 * Firmware, hotplug and hypervisors clear the key without notice, so `holders`
 * may be out of date. What keeps a disk safe is that every AES routine checks the
 * master key against the wrapped key before it writes anything. If that check
 * fails, it is repeated with `test_key`, a dummy key that is known to be wrapped
 * correctly, to tell a lost master key from a damaged wrapped key.
 */

#include <linux/cpu.h>
#include <linux/cpu_pm.h>
#include <linux/fpu.h>
#include <linux/module.h>
#include <linux/random.h>
#include <linux/sched/clock.h>
#include <asm/simd.h>

#include "backend.h"
#include "master.h"
#include "registers.h"
#include "sram.h"

static char *store = "auto";
module_param(store, charp, 0444);
MODULE_PARM_DESC(store, "Where the master key is kept: sram, registers or auto (the default)");

static bool time_stretches;
module_param(time_stretches, bool, 0644);
MODULE_PARM_DESC(time_stretches, "Record the longest time with interrupts off (default: off)");

/* The master key in SRAM. sram.memory is NULL if the key is in the debug registers. */
static struct onsoc_sram sram;

static DEFINE_RAW_SPINLOCK(holders_lock);
/* The CPUs that are thought to have the master key. */
static struct cpumask holders;
static bool loss_allowed, retained;
static u64 losses;

/* These two change only under resume_lock, with no holders and no call under way. */
static DEFINE_MUTEX(resume_lock);
static struct onsoc_aes_key test_key;
static unsigned int current_generation;

static DEFINE_PER_CPU(u32, longest_irqs_off_ns);
static enum cpuhp_state hotplug_state;

unsigned int onsoc_master_generation(void)
{
	return READ_ONCE(current_generation);
}

bool onsoc_master_alive(unsigned int generation)
{
	return !cpumask_empty(&holders) && generation == onsoc_master_generation();
}

bool onsoc_master_is_in_sram(void)
{
	return sram.memory;
}

unsigned int onsoc_master_pick_cpu(void)
{
	return cpumask_any_and_distribute(&holders, cpu_online_mask);
}

/* Records that this CPU has the key. Interrupts are off. */
static void join_holders(void)
{
	smp_wmb(); /* Pairs with call_here(). */
	guard(raw_spinlock)(&holders_lock);
	if (sram.memory)
		cpumask_copy(&holders, cpu_possible_mask);
	else
		cpumask_set_cpu(smp_processor_id(), &holders);
}

/* Drops this CPU's copy of the key. Without @force, it refuses to drop the last copy. */
static bool leave_holders(bool force)
{
	guard(raw_spinlock_irqsave)(&holders_lock);
	if (!cpumask_test_cpu(smp_processor_id(), &holders))
		return true;
	if (!force && cpumask_weight(&holders) == 1)
		return false;

	if (sram.memory) {
		cpumask_clear(&holders);
	} else {
		cpumask_clear_cpu(smp_processor_id(), &holders);
		onsoc_registers_wipe();
	}
	if (cpumask_empty(&holders))
		losses++;
	return true;
}

/* Encrypting no data only checks the key. */
static const struct onsoc_call check_master_key = {
	.routine = ONSOC_ECB_ENCRYPT, .key = &test_key,
};

/* Wrapping and deriving check nothing, so they would succeed under a wrong master key. */
static bool makes_key(const struct onsoc_call *call)
{
	return !call->run && (call->routine == ONSOC_WRAP || call->routine == ONSOC_DERIVE);
}

static int call_here(const struct onsoc_call *call, unsigned int generation, bool *lost)
{
	bool holder = cpumask_test_cpu(smp_processor_id(), &holders);
	int err;

	smp_rmb(); /* Pairs with join_holders(): the key, test_key and generation are now current. */
	if (!onsoc_master_alive(generation))
		return -ENOKEY;
	if (!holder)
		return -EAGAIN;

	err = makes_key(call) ? onsoc_backend_call(&check_master_key, sram.memory) : 0;
	err = err ?: onsoc_backend_call(call, sram.memory);
	if (err != -EKEYREJECTED || !onsoc_backend_call(&check_master_key, sram.memory))
		return err;

	leave_holders(true);
	*lost = true;
	return cpumask_empty(&holders) ? -ENOKEY : -EAGAIN;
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

int onsoc_master_call(const struct onsoc_call *call, unsigned int generation)
{
	unsigned long flags;
	bool lost = false;
	int cpu, err;

	if (irqs_disabled() || !may_use_simd())
		return -EAGAIN;

	/* On arm64 this leaves preemption on, so only masking interrupts protects the registers. */
	kernel_fpu_begin();
	onsoc_irqs_save(flags);
	cpu = smp_processor_id();
	if (READ_ONCE(time_stretches))
		err = timed_call_here(call, generation, &lost);
	else
		err = call_here(call, generation, &lost);
	onsoc_irqs_restore(flags);
	kernel_fpu_end();

	if (lost && err == -ENOKEY)
		pr_warn("the master key is lost; no key works until `onsocctl resume`\n");
	else if (lost)
		pr_warn("CPU %d has lost the master key, and hands its work to others\n", cpu);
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

		if (cpu >= nr_cpu_ids)
			return -ENOKEY;
		err = smp_call_on_cpu(cpu, make_remote_call, &remote, false);
	}
	return err;
}

void onsoc_master_check(void)
{
	struct remote_call remote = { &check_master_key, onsoc_master_generation() };
	unsigned int cpu;

	for_each_cpu_and(cpu, &holders, cpu_online_mask)
		smp_call_on_cpu(cpu, make_remote_call, &remote, false);
}

/* Makes a new master key. test_key is wrapped in the same critical section, so they match. */
static int create_here(void *unused)
{
	static const u8 any_key[ONSOC_AES_BLOCK_SIZE];
	struct onsoc_call wrap = {
		.routine = ONSOC_WRAP, .out = &test_key, .in = any_key, .format = sizeof(any_key),
	};
	struct onsoc_transit transit;
	unsigned long flags;
	int err;

	kernel_fpu_begin();
	onsoc_irqs_save(flags);
	/* On 32-bit Arm the first access may fault, which must not save a secret register. */
	if (sram.memory)
		WRITE_ONCE(*sram.memory, 0);
	onsoc_move_master_key(&transit, sram.memory, ONSOC_TRANSIT_CREATE);
	err = onsoc_backend_call(&wrap, sram.memory);
	if (!err) {
		WRITE_ONCE(current_generation, current_generation + 1);
		join_holders();
	}
	onsoc_irqs_restore(flags);
	kernel_fpu_end();
	return err;
}

struct handover {
	struct onsoc_transit transit;
	enum onsoc_transit_step step;
	bool sent;
};

static void hand_over_here(void *argument)
{
	struct handover *handover = argument;
	unsigned long flags;

	onsoc_irqs_save(flags);
	onsoc_move_master_key(&handover->transit, NULL, handover->step);
	if (handover->step == ONSOC_TRANSIT_SEND)
		handover->sent = cpumask_test_cpu(smp_processor_id(), &holders);
	else if (handover->sent)
		join_holders();
	onsoc_irqs_restore(flags);
}

/* Copies the key between CPUs. It is in DRAM between the two calls, so preemption is off. */
static void hand_over(unsigned int from, unsigned int to)
{
	struct handover handover = { .step = ONSOC_TRANSIT_SEND };

	guard(preempt)();
	smp_call_function_single(from, hand_over_here, &handover, true);
	handover.step = ONSOC_TRANSIT_RECEIVE;
	smp_call_function_single(to, hand_over_here, &handover, true);
}

static int claim_registers(void)
{
	unsigned int cpu;
	int err = 0;

	for_each_online_cpu(cpu)
		err = err ?: onsoc_registers_claim(cpu);
	return err;
}

int onsoc_master_resume(void)
{
	unsigned int from, to;
	int err;

	guard(cpus_read_lock)();
	guard(mutex)(&resume_lock);

	err = sram.memory ? 0 : claim_registers();
	if (err)
		return err;

	onsoc_master_check();
	if (cpumask_empty(&holders)) {
		synchronize_rcu(); /* Waits for every critical section that uses the old key. */
		/* SRAM that has lost its power would give a known key, such as all zeros. */
		err = sram.memory ? onsoc_sram_test(&sram) : 0;
		if (err)
			return err;
		err = smp_call_on_cpu(cpumask_first(cpu_online_mask), create_here, NULL, false);
		if (err)
			return err;
	}

	for_each_cpu_andnot(to, cpu_online_mask, &holders) {
		from = onsoc_master_pick_cpu();
		if (from < nr_cpu_ids && from != to)
			hand_over(from, to);
	}
	onsoc_master_check();
	return cpumask_empty(&holders) ? -ENOKEY : 0;
}

void onsoc_master_allow_loss(bool allow)
{
	WRITE_ONCE(loss_allowed, allow);
}

void onsoc_master_retain(bool retain)
{
	WRITE_ONCE(retained, retain);
}

static bool may_lose_key(void)
{
	return READ_ONCE(loss_allowed) && !READ_ONCE(retained);
}

static int cpu_going_offline(unsigned int cpu)
{
	onsoc_master_check();
	if (leave_holders(may_lose_key()))
		return 0;
	pr_warn("CPU %u stays online: it has the only copy of the master key\n", cpu);
	return -EBUSY;
}

/* An Arm core that powers down when idle loses its debug registers. */
static int cpu_going_idle(struct notifier_block *block, unsigned long action, void *unused)
{
	if (action == CPU_PM_ENTER && !leave_holders(may_lose_key()))
		return NOTIFY_BAD;
	return NOTIFY_OK;
}

static struct notifier_block idle_notifier = { .notifier_call = cpu_going_idle };

void onsoc_master_status(struct onsoc_status *status)
{
	unsigned int cpu;

	onsoc_master_check();
	status->store = sram.memory ? ONSOC_STORE_SRAM : ONSOC_STORE_REGISTERS;
	if (READ_ONCE(time_stretches))
		status->flags |= ONSOC_STATUS_TIMED;
	for_each_possible_cpu(cpu)
		status->longest_irqs_off_ns = max_t(u64, status->longest_irqs_off_ns,
						    per_cpu(longest_irqs_off_ns, cpu));

	guard(raw_spinlock_irqsave)(&holders_lock);
	status->online_cpus = num_online_cpus();
	status->cpus_with_key = cpumask_weight_and(&holders, cpu_online_mask);
	status->master_key_losses = losses;
}

static int __init use_registers(void)
{
	int err = onsoc_registers_init();

	if (err)
		return err;
	err = cpuhp_setup_state_nocalls(CPUHP_AP_ONLINE_DYN, "onsoc:online", NULL,
					cpu_going_offline);
	if (err < 0) {
		onsoc_registers_exit();
		return err;
	}
	hotplug_state = err;
	cpu_pm_register_notifier(&idle_notifier);
	return 0;
}

static int __init use_sram(void)
{
	int err = onsoc_sram_init();

	if (err)
		return err;
	err = onsoc_sram_alloc(&sram, ONSOC_AES_MASTER_SIZE);
	if (err)
		pr_err("the SRAM has no room for the master key\n");
	return err;
}

static int __init open_store(void)
{
	bool named = onsoc_sram_is_named();

	if (strcmp(store, "sram") && strcmp(store, "registers") && strcmp(store, "auto")) {
		pr_err("store=%s: it must be sram, registers or auto\n", store);
		return -EINVAL;
	}
	if (named && !strcmp(store, "registers")) {
		pr_err("store=registers uses no SRAM, so it does not go with sram=\n");
		return -EINVAL;
	}
	if (!named && !strcmp(store, "sram")) {
		pr_err("store=sram needs sram=PATH, the device-tree node that onsoc may overwrite\n");
		return -EINVAL;
	}
	return named ? use_sram() : use_registers();
}

int __init onsoc_master_init(void)
{
	int err = wait_for_random_bytes() ?: open_store();

	if (err)
		return err;
	err = onsoc_master_resume();
	if (err) {
		onsoc_master_exit();
		return err;
	}
	pr_info("the master key is in %s; AES is %s\n",
		sram.memory ? "on-chip SRAM" : "debug registers", onsoc_backend_name());
	return 0;
}

void onsoc_master_exit(void)
{
	if (sram.memory) {
		onsoc_sram_free(&sram);
		return;
	}
	cpu_pm_unregister_notifier(&idle_notifier);
	/* Without our callback, a CPU would take its copy offline with it. */
	cpu_hotplug_disable();
	cpuhp_remove_state_nocalls(hotplug_state);
	onsoc_registers_exit();
	cpu_hotplug_enable();
}
