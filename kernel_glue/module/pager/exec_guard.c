// SPDX-License-Identifier: GPL-2.0-only
/*
 * Stops a program that would start without run.so.
 *
 * The dynamic loader carries on if it cannot load an audit library, and ignores
 * LD_AUDIT under AT_SECURE. Neither can be predicted before execve(), since a
 * security module has a say in both. So the new program is disabled, and only
 * run.so enables it again.
 *
 * A module has no hook at the end of execve(), so two files stand in for one.
 * execve() closes the first, the guard, whose ->flush() drops the only reference
 * to the second. That one's ->release() runs as task work: after execve() has set
 * the new program up, and before its first instruction.
 */

#include <linux/anon_inodes.h>
#include <linux/auxvec.h>
#include <linux/file.h>
#include <linux/mm.h>
#include <linux/module.h>
#include <linux/sched/signal.h>
#include <linux/sched/task.h>
#include <linux/slab.h>

#include <onsoc/ioctl.h>

#include "arch.h"
#include "exec_guard.h"

struct exec_guard {
	struct task_struct *task;
	/* Its private data becomes @task when that executes a program. */
	struct file *after_exec;
};

static unsigned long auxv_value(unsigned long type)
{
	for (const unsigned long *pair = current->mm->saved_auxv; *pair != AT_NULL; pair += 2) {
		if (*pair == type)
			return pair[1];
	}
	return 0;
}

/* Writes to the process's own copy of the page, as a debugger does for a breakpoint. */
static bool install_exit_stub(unsigned long entry)
{
	u8 stub[ONSOC_EXIT_STUB_SIZE] = {};
	unsigned long address = onsoc_make_exit_stub(stub, entry, ONSOC_EXIT_STUB_STATUS);

	return entry && access_process_vm(current, address, stub, sizeof(stub),
					  FOLL_FORCE | FOLL_WRITE) == sizeof(stub);
}

static int disable_new_program(struct inode *inode, struct file *after_exec)
{
	const char *reason;

	if (after_exec->private_data != current || !current->mm)
		return 0;
	if (auxv_value(AT_SECURE))
		reason = "it changes its privileges or security domain";
	else if (!install_exit_stub(auxv_value(AT_ENTRY)))
		reason = "its entry point cannot be guarded";
	else
		return 0;
	/* A SIGKILL from elsewhere makes the write fail, and the program never starts. */
	if (fatal_signal_pending(current))
		return 0;
	pr_err_ratelimited("killing %s[%d], which cannot be protected: %s\n", current->comm,
			   task_pid_nr(current), reason);
	force_sig(SIGKILL);
	return 0;
}

static const struct file_operations after_exec_operations = {
	.owner = THIS_MODULE,
	.release = disable_new_program,
};

/* Called at each close, also of the copies that fork makes. */
static int flush_guard(struct file *file, fl_owner_t owner)
{
	struct exec_guard *guard = file->private_data;

	if (current == guard->task && current->in_execve && guard->after_exec) {
		guard->after_exec->private_data = current;
		fput(guard->after_exec);
		guard->after_exec = NULL;
	}
	return 0;
}

static void free_guard(struct exec_guard *guard)
{
	if (!IS_ERR_OR_NULL(guard->after_exec))
		fput(guard->after_exec);
	put_task_struct(guard->task);
	kfree(guard);
}

static int release_guard(struct inode *inode, struct file *file)
{
	free_guard(file->private_data);
	return 0;
}

static const struct file_operations guard_operations = {
	.owner = THIS_MODULE,
	.flush = flush_guard,
	.release = release_guard,
};

int onsoc_guard_exec(void)
{
	struct exec_guard *guard = kmalloc(sizeof(*guard), GFP_KERNEL_ACCOUNT);
	int descriptor;

	if (!guard)
		return -ENOMEM;
	guard->task = get_task_struct(current);
	guard->after_exec = anon_inode_getfile("[onsoc-exec]", &after_exec_operations, NULL, O_RDONLY);
	descriptor = PTR_ERR_OR_ZERO(guard->after_exec) ?:
		     anon_inode_getfd("[onsoc-guard]", &guard_operations, guard, O_CLOEXEC);
	if (descriptor < 0)
		free_guard(guard);
	return descriptor;
}
