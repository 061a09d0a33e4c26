// SPDX-License-Identifier: GPL-2.0-only
/* Task pointers are never dereferenced, so need no reference: a dead task's turn times out. */

#include <linux/jiffies.h>
#include <linux/sched.h>

#include "arch.h"
#include "state.h"
#include "turn.h"

/* A page can fault on a read, on a write, and after the clock unmaps it. The rest is margin. */
#define FAULTS_PER_PAGE	8
/* A task that has not faulted for so long has run its instruction, or is not trying to. */
#define IDLE_JIFFIES	2

static struct task_struct *holder, *next;
static unsigned int faults_left;
static unsigned long expiry;

/* A logical clock, which ticks when the task whose turn it is moves to another frame. */
static u64 uses;

void onsoc_turn_arrive(void)
{
	if (READ_ONCE(holder) == current)
		WRITE_ONCE(expiry, jiffies + HZ);
}

static void pass_to(struct task_struct *task)
{
	WRITE_ONCE(holder, task);
	WRITE_ONCE(expiry, jiffies + IDLE_JIFFIES);
	next = NULL;
	faults_left = FAULTS_PER_PAGE * onsoc_pages_per_instruction();
	uses += onsoc_pages_per_instruction();
}

void onsoc_turn_ask(void)
{
	bool over = holder == current ? !faults_left : !holder || time_after(jiffies, expiry);

	onsoc_pager_assert_held();
	if (over)
		pass_to(next ?: current);
	if (holder != current && !next)
		next = current;
}

void onsoc_turn_note_use(struct onsoc_frame *frame)
{
	onsoc_pager_assert_held();
	if (holder != current)
		return;
	if (frame->used_in_turn != uses)
		frame->used_in_turn = ++uses;
	faults_left--;
	WRITE_ONCE(expiry, jiffies + IDLE_JIFFIES);
}

bool onsoc_turn_protects(const struct onsoc_frame *frame)
{
	onsoc_pager_assert_held();
	return holder != current && frame->used_in_turn &&
	       uses - frame->used_in_turn < onsoc_pages_per_instruction();
}
