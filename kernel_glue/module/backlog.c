// SPDX-License-Identifier: GPL-2.0-only
/*
 * Requests that need another CPU, a key that has gone stale, or a sealed master key.
 *
 * The work items belong to CPUs and not to requests, because a work item that
 * queues itself while it runs stays on the CPU where it is.
 */

#include <crypto/internal/simd.h>
#include <linux/module.h>
#include <linux/workqueue.h>
#include <asm/simd.h>

#include "backlog.h"
#include "master.h"

/* Guards both lists and the count. Requests may arrive in any context. */
static DEFINE_SPINLOCK(backlog_lock);
static LIST_HEAD(ready);
static LIST_HEAD(waiting);
static u64 deferred;

static struct workqueue_struct *workqueue;
static DEFINE_PER_CPU(struct work_struct, workers);

static bool wait_for_resume = true;

static int set_wait_for_resume(const char *value, const struct kernel_param *param)
{
	int err = param_set_bool(value, param);

	if (!err)
		onsoc_backlog_retry();
	return err;
}

static const struct kernel_param_ops wait_for_resume_ops = {
	.set = set_wait_for_resume,
	.get = param_get_bool,
};

module_param_cb(wait_for_resume, &wait_for_resume_ops, &wait_for_resume, 0644);
MODULE_PARM_DESC(wait_for_resume, "I/O under a stale key waits, and does not fail (default: on)");

static void wake_worker(void)
{
	unsigned int cpu = onsoc_master_pick_cpu();

	lockdep_assert_held(&backlog_lock);
	/* With no master key, requests only wait or fail, which any CPU can decide. */
	if (cpu >= nr_cpu_ids)
		cpu = raw_smp_processor_id();
	queue_work_on(cpu, workqueue, per_cpu_ptr(&workers, cpu));
}

static void defer(struct skcipher_request *req)
{
	guard(spinlock_irqsave)(&backlog_lock);
	list_add_tail(&req->base.list, &ready);
	deferred++;
	wake_worker();
}

int onsoc_backlog_submit(struct skcipher_request *req)
{
	if (!req->cryptlen)
		return 0;
	if (crypto_simd_usable() &&
	    !onsoc_request_continue(req, req->base.flags & CRYPTO_TFM_REQ_MAY_SLEEP))
		return 0;
	defer(req);
	return -EINPROGRESS;
}

void onsoc_backlog_retry(void)
{
	guard(spinlock_irqsave)(&backlog_lock);
	if (list_empty(&waiting))
		return;
	list_splice_init(&waiting, &ready);
	wake_worker();
}

static struct skcipher_request *take_ready(void)
{
	struct skcipher_request *req;

	guard(spinlock_irqsave)(&backlog_lock);
	req = list_first_entry_or_null(&ready, struct skcipher_request, base.list);
	if (req)
		list_del(&req->base.list);
	return req;
}

static void pass_on(struct skcipher_request *req)
{
	guard(spinlock_irqsave)(&backlog_lock);
	list_add(&req->base.list, &ready);
	wake_worker();
}

/* Deciding under the lock means that onsoc_backlog_retry() cannot miss the request. */
static bool wait_for_key(struct skcipher_request *req)
{
	const struct onsoc_key *key = onsoc_request_key(req);
	bool alive;

	guard(spinlock_irqsave)(&backlog_lock);
	alive = onsoc_master_alive(onsoc_key_generation(key));
	if (alive && !onsoc_master_is_sealed()) {
		list_add(&req->base.list, &ready);
		return true;
	}
	if ((!alive && !key->restorable) || !READ_ONCE(wait_for_resume))
		return false;
	if (list_empty(&waiting) && alive)
		pr_info("I/O waits for `onsocctl unseal`\n");
	else if (list_empty(&waiting))
		pr_warn("I/O waits for `onsocctl resume`: its key was under a lost master key\n");
	list_add_tail(&req->base.list, &waiting);
	return true;
}

static bool lacks_master_key(int err)
{
	return err == -ENOKEY || err == -EKEYEXPIRED;
}

static void complete_request(struct skcipher_request *req, int err)
{
	if (err)
		pr_err_ratelimited("a request fails: its key is %s\n",
				   err == -ENOKEY ? "wiped, or under a lost master key" :
				   err == -EKEYEXPIRED ? "under a sealed master key" : "damaged");
	local_bh_disable();
	skcipher_request_complete(req, err);
	local_bh_enable();
}

static void drain(struct work_struct *work)
{
	struct skcipher_request *req;

	while ((req = take_ready())) {
		int err = onsoc_request_continue(req, true);

		if (err == -EAGAIN) {
			pass_on(req);
			return;
		}
		if (!lacks_master_key(err) || !wait_for_key(req))
			complete_request(req, err);
		cond_resched();
	}
}

void onsoc_backlog_status(struct onsoc_status *status)
{
	guard(spinlock_irqsave)(&backlog_lock);
	status->waiting_requests = list_count_nodes(&waiting);
	status->deferred_requests = deferred;
}

int __init onsoc_backlog_init(void)
{
	unsigned int cpu;

	for_each_possible_cpu(cpu)
		INIT_WORK(per_cpu_ptr(&workers, cpu), drain);
	workqueue = alloc_workqueue("onsoc", WQ_PERCPU | WQ_MEM_RECLAIM | WQ_CPU_INTENSIVE, 0);
	return workqueue ? 0 : -ENOMEM;
}

void onsoc_backlog_exit(void)
{
	destroy_workqueue(workqueue);
}
