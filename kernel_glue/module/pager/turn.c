// SPDX-License-Identifier: GPL-2.0-only
/* Task pointers are never dereferenced, so need no reference: a dead task's turn times out. */

#include <linux/jiffies.h>
#include <linux/sched.h>

#include "arch.h"
#include "state.h"
#include "turn.h"

/* A page can fault on a read and on a write, and its eviction may come in between. The rest is margin. */
#define FAULTS_PER_PAGE	8
/* A task that has not faulted for so long has run its instruction, or is not trying to. */
#define IDLE_JIFFIES	2

static struct task_struct *holder, *next;
static unsigned int faults_left;
static unsigned long expiry;
static bool holder_waits;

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
	holder_waits = false;
	faults_left = FAULTS_PER_PAGE * onsoc_pages_per_instruction();
	uses += onsoc_pages_per_instruction();
}

bool onsoc_turn_ask(void)
{
	guard(spinlock)(&onsoc_pager.window_lock);
	if (holder == current ? !faults_left : !holder || time_after(jiffies, expiry))
		pass_to(next ?: current);
	if (holder != current && !next)
		next = current;
	onsoc_turn_arrive();
	return holder == current || !holder_waits;
}

void onsoc_turn_note_use(struct onsoc_frame *frame)
{
	guard(spinlock)(&onsoc_pager.window_lock);
	if (holder != current)
		return;
	if (frame->used_in_turn != uses)
		frame->used_in_turn = ++uses;
	faults_left--;
	holder_waits = false;
	WRITE_ONCE(expiry, jiffies + IDLE_JIFFIES);
}

void onsoc_turn_note_want(void)
{
	guard(spinlock)(&onsoc_pager.window_lock);
	holder_waits |= holder == current;
}

/* The holder may give up one, for the page that it is faulting on. */
bool onsoc_turn_protects(const struct onsoc_frame *frame)
{
	onsoc_window_assert_locked();
	return frame->used_in_turn &&
	       uses - frame->used_in_turn < onsoc_pages_per_instruction() - (holder == current);
}
