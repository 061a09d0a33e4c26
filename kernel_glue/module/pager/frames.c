// SPDX-License-Identifier: GPL-2.0-only
/* Takes pages of SRAM at load, and hands them out. */

#include <linux/io.h>
#include <linux/module.h>
#include <linux/slab.h>

#include "arch.h"
#include "frames.h"

static unsigned int most_frames = 1024;
module_param_named(frames, most_frames, uint, 0444);
MODULE_PARM_DESC(frames, "The most pages of SRAM that the pager takes (default: 1024)");

static struct onsoc_frame *frames;
static unsigned int total, free;
static LIST_HEAD(free_frames);

unsigned int onsoc_frames_total(void)
{
	return total;
}

unsigned int onsoc_frames_free(void)
{
	return free;
}

u32 onsoc_frame_number(const struct onsoc_frame *frame)
{
	return frame - frames + 1;
}

struct onsoc_frame *onsoc_frame_numbered(u32 number)
{
	return &frames[number - 1];
}

struct onsoc_frame *onsoc_frame_take(void)
{
	struct onsoc_frame *frame = list_first_entry_or_null(&free_frames, typeof(*frame), node);

	if (frame) {
		list_del_init(&frame->node);
		free--;
	}
	return frame;
}

/* The zeros must reach the SRAM itself, which may outlast a reset. */
void onsoc_frame_release(struct onsoc_frame *frame)
{
	memzero_explicit(frame->memory, PAGE_SIZE);
	onsoc_write_back(frame->memory, frame->sram.physical, PAGE_SIZE);
	list_add(&frame->node, &free_frames);
	free++;
}

/* The SRAM driver's own mapping is uncached, where a program's atomic operations may not work. */
static bool __init acquire(struct onsoc_frame *frame)
{
	if (onsoc_sram_alloc(&frame->sram, PAGE_SIZE))
		return false;
	frame->memory = memremap(frame->sram.physical, PAGE_SIZE, MEMREMAP_WB);
	if (!frame->memory)
		onsoc_sram_free(&frame->sram);
	return frame->memory;
}

int __init onsoc_frames_init(void)
{
	frames = kvcalloc(most_frames, sizeof(*frames), GFP_KERNEL | __GFP_NOWARN);
	if (!frames)
		return -ENOMEM;
	for (; total < most_frames && acquire(&frames[total]); total++)
		onsoc_frame_release(&frames[total]);
	if (total < onsoc_pages_per_instruction())
		onsoc_frames_exit();
	return 0;
}

void onsoc_frames_exit(void)
{
	for (; total; total--, free--) {
		struct onsoc_frame *frame = onsoc_frame_numbered(total);

		list_del(&frame->node);
		memunmap(frame->memory);
		onsoc_sram_free(&frame->sram);
	}
	kvfree(frames);
	frames = NULL;
}
