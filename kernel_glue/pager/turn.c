// SPDX-License-Identifier: GPL-2.0-only
/* Tasks are only compared, never followed: the turn of one that has gone runs out by itself. */

#include <linux/jiffies.h>
#include <linux/sched.h>

#include "arch.h"
#include "turn.h"

/* A read, a write, and once more after the clock has passed, with plenty to spare. */
#define FAULTS_PER_PAGE	8
/* A task that has not faulted for so long has run its instruction, or is not trying to. */
#define IDLE_JIFFIES	2

static struct task_struct *holder, *next;
static unsigned int faults_left;
static unsigned long expiry;

/* Counts the frames that holders have used. */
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

	if (over)
		pass_to(next ?: current);
	if (holder != current && !next)
		next = current;
}

void onsoc_turn_note_use(struct onsoc_frame *frame)
{
	if (holder != current)
		return;
	if (frame->used_in_turn != uses)
		frame->used_in_turn = ++uses;
	faults_left--;
	WRITE_ONCE(expiry, jiffies + IDLE_JIFFIES);
}

bool onsoc_turn_guards(const struct onsoc_frame *frame)
{
	return holder != current && frame->used_in_turn &&
	       uses - frame->used_in_turn < onsoc_pages_per_instruction();
}
