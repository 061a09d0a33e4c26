// SPDX-License-Identifier: GPL-2.0-only
/* The master key in the debug registers, which the kernel, ptrace and perf are kept away from. */

#include <linux/cpu.h>
#include <linux/hw_breakpoint.h>
#include <linux/kdebug.h>
#include <linux/kprobes.h>
#include <linux/perf_event.h>
#include <linux/smp.h>

#include "arch.h"
#include "store/kvm.h"
#include "store/store.h"

/* No architecture has more than 16 breakpoints and 16 watchpoints. */
#define MAX_SLOTS 32

struct claim {
	struct perf_event *slots[MAX_SLOTS];
	int count;
};

/* A claim changes only under onsoc_master_mutex, or as the module goes. */
static DEFINE_PER_CPU(struct claim, claims);

#ifdef CONFIG_X86
/* Every backtrace would print DR0-3. SHOW_REGS_USER leaves them out. */
static int shorten_register_dump(struct kprobe *probe, struct pt_regs *regs)
{
	if ((enum show_regs_mode)onsoc_second_argument(regs) == SHOW_REGS_ALL)
		onsoc_second_argument(regs) = SHOW_REGS_USER;
	return 0;
}

static struct kprobe register_dump = {
	.symbol_name = "__show_regs",
	.pre_handler = shorten_register_dump,
};

static int hide_from_backtraces(void)
{
	return register_kprobe(&register_dump);
}

static void show_in_backtraces(void)
{
	unregister_kprobe(&register_dump);
}
#else
static int hide_from_backtraces(void)
{
	return 0;
}

static void show_in_backtraces(void)
{
}
#endif

static void clear_registers(void)
{
	for (int i = 0; i < ONSOC_KEY_REGISTERS; i++)
		onsoc_write_key_register(i, 0);
}

static void never_hit(struct perf_event *event, struct perf_sample_data *data,
		      struct pt_regs *regs)
{
}

/* A disabled breakpoint holds its slot, and the kernel never loads or clears its register. */
static void take_free_slots(struct claim *claim, unsigned int cpu, int type)
{
	struct perf_event_attr attr;
	struct perf_event *slot;

	hw_breakpoint_init(&attr);
	attr.disabled = 1;
	attr.bp_type = type;
	attr.bp_addr = PAGE_SIZE;
	attr.bp_len = HW_BREAKPOINT_LEN_4;

	while (claim->count < MAX_SLOTS) {
		slot = perf_event_create_kernel_counter(&attr, cpu, NULL, never_hit, NULL);
		if (IS_ERR(slot))
			break;
		claim->slots[claim->count++] = slot;
	}
}

static void release(struct claim *claim)
{
	while (claim->count)
		unregister_hw_breakpoint(claim->slots[--claim->count]);
}

/* A hypervisor may accept a write and keep nothing, which would leave a known master key. */
static int check_claim(void *claim)
{
	int breakpoints = onsoc_breakpoint_slots(), watchpoints = onsoc_watchpoint_slots();
	unsigned long kept = ONSOC_KEY_REGISTER_BITS;

	if (breakpoints < 0 || watchpoints < 0)
		return -ENODEV;
	if (((struct claim *)claim)->count != breakpoints + watchpoints)
		return -EBUSY;

	for (int i = 0; i < ONSOC_KEY_REGISTERS; i++) {
		onsoc_write_key_register(i, ONSOC_KEY_REGISTER_BITS);
		kept &= onsoc_read_key_register(i);
	}
	clear_registers();
	return kept == ONSOC_KEY_REGISTER_BITS ? 0 : -ENODEV;
}

static int claim_cpu(unsigned int cpu)
{
	struct claim *claim = per_cpu_ptr(&claims, cpu);
	int err;

	if (claim->count)
		return 0;

	take_free_slots(claim, cpu, HW_BREAKPOINT_W);
	take_free_slots(claim, cpu, HW_BREAKPOINT_X);
	/* If no slot was free, the debug unit may be off, and reading it would fault. */
	err = claim->count ? smp_call_on_cpu(cpu, check_claim, claim, false) : -EBUSY;
	if (err) {
		pr_err("the debug registers of CPU %u are %s\n", cpu,
		       err == -EBUSY ? "in use or turned off" : "too few, or keep nothing");
		release(claim);
	}
	return err;
}

static int claim_online_cpus(void)
{
	unsigned int cpu;
	int err = 0;

	for_each_online_cpu(cpu)
		err = err ?: claim_cpu(cpu);
	return err;
}

static int open_registers(void)
{
	int err;

	if (!IS_ENABLED(CONFIG_HAVE_HW_BREAKPOINT) || !IS_ENABLED(CONFIG_PERF_EVENTS)) {
		pr_err("reserving the debug registers needs CONFIG_PERF_EVENTS\n");
		return -ENODEV;
	}
	err = hide_from_backtraces();
	if (err) {
		pr_err("cannot keep the debug registers out of backtraces: kprobe error %d\n", err);
		return err;
	}
	err = onsoc_kvm_refuse();
	if (err)
		show_in_backtraces();
	return err;
}

static void close_registers(void)
{
	unsigned int cpu;

	for_each_possible_cpu(cpu)
		release(per_cpu_ptr(&claims, cpu));
	onsoc_kvm_allow();
	show_in_backtraces();
}

static u8 *no_address(void)
{
	return NULL;
}

/* On any other CPU the registers are someone else's, or the debug unit is off. */
static void wipe_if_claimed(void)
{
	if (this_cpu_ptr(&claims)->count)
		clear_registers();
}

const struct onsoc_store_ops onsoc_register_store = {
	.id = ONSOC_STORE_REGISTERS,
	.name = "registers",
	.description = "debug registers",
	.per_cpu = true,
	.status_flags = IS_ENABLED(CONFIG_KVM) ? ONSOC_STATUS_REFUSES_KVM : 0,
	.open = open_registers,
	.close = close_registers,
	.address = no_address,
	.wipe = wipe_if_claimed,
	.reserve = claim_online_cpus,
};
