// SPDX-License-Identifier: GPL-2.0-only
/*
 * Keeps KVM from running guests while the debug registers hold the master key.
 *
 * KVM ignores who has reserved them. On x86 it loads a guest's over ours and does
 * not restore them, and on arm64 and with SEV-ES it first saves ours in DRAM.
 * Refusing KVM's module would not do: udev loads it at boot, and arm64 builds it in.
 */

#include <linux/fdtable.h>
#include <linux/kprobes.h>
#include <linux/magic.h>
#include <linux/module.h>
#include <linux/sched/signal.h>

#include "arch.h"
#include "store/kvm.h"

/* Guards the probe, which comes and goes with kvm.ko. */
static DEFINE_MUTEX(probe_lock);
static struct kprobe creation;
static bool is_probed;

/* No architecture has this machine type, so KVM takes its own error path, with -EINVAL. */
static int spoil_machine_type(struct kprobe *probe, struct pt_regs *regs)
{
	onsoc_second_argument(regs) = ULONG_MAX;
	pr_err_ratelimited("refusing a KVM guest to %s: the master key is in the debug registers\n",
			   current->comm);
	return 0;
}

static int add_probe(void)
{
	int err;

	guard(mutex)(&probe_lock);
	if (is_probed)
		return 0;
	creation = (struct kprobe){
		.symbol_name = "kvm_arch_init_vm",
		.pre_handler = spoil_machine_type,
	};
	err = register_kprobe(&creation);
	is_probed = !err;
	return err;
}

static void remove_probe(void)
{
	guard(mutex)(&probe_lock);
	if (is_probed)
		unregister_kprobe(&creation);
	is_probed = false;
}

static int report_probe_error(int err)
{
	if (err)
		pr_err("cannot keep KVM from the debug registers: kprobe error %d\n", err);
	return err;
}

static int module_event(struct notifier_block *block, unsigned long state, void *data)
{
	const struct module *module = data;

	if (strcmp(module->name, "kvm"))
		return NOTIFY_DONE;
	if (state == MODULE_STATE_COMING)
		return notifier_from_errno(report_probe_error(add_probe()));
	if (state == MODULE_STATE_GOING)
		remove_probe();
	return NOTIFY_OK;
}

static struct notifier_block module_notifier = { .notifier_call = module_event };

static int is_guest_file(const void *unused, struct file *file, unsigned int descriptor)
{
	const char *name = file->f_path.dentry->d_name.name;

	return file_inode(file)->i_sb->s_magic == ANON_INODE_FS_MAGIC &&
	       (!strcmp(name, "kvm-vm") || str_has_prefix(name, "kvm-vcpu:"));
}

/* KVM does not export its list of guests, but a guest can only be run through a descriptor. */
static int check_for_guests(void)
{
	struct task_struct *process, *thread;

	guard(rcu)();
	for_each_process_thread(process, thread) {
		bool found;

		task_lock(thread);
		found = iterate_fd(thread->files, 0, is_guest_file, NULL);
		task_unlock(thread);
		if (found) {
			pr_err("%s[%d] has a KVM guest, which would take the debug registers\n",
			       process->comm, task_pid_nr(process));
			return -EBUSY;
		}
	}
	return 0;
}

int onsoc_kvm_refuse(void)
{
	int err;

	if (!IS_ENABLED(CONFIG_KVM))
		return 0;
	err = register_module_notifier(&module_notifier);
	if (err)
		return err;
	err = add_probe();
	if (err == -ENOENT && IS_MODULE(CONFIG_KVM))
		return 0;
	err = report_probe_error(err) ?: check_for_guests();
	if (err)
		onsoc_kvm_allow();
	return err;
}

void onsoc_kvm_allow(void)
{
	if (!IS_ENABLED(CONFIG_KVM))
		return;
	unregister_module_notifier(&module_notifier);
	remove_probe();
}
