// SPDX-License-Identifier: MIT
/* Replaces madvise(). Linux refuses some advice for protected memory, which is a device's to it. */

#include <errno.h>
#include <stdint.h>
#include <sys/ioctl.h>
#include <sys/mman.h>

#include "run.h"

#ifndef MADV_DONTNEED_LOCKED
#define MADV_DONTNEED_LOCKED 24
#endif

static bool needs_pager(int advice)
{
	return advice == MADV_DONTNEED || advice == MADV_DONTNEED_LOCKED || advice == MADV_FREE ||
	       advice == MADV_WIPEONFORK || advice == MADV_DOFORK || advice == MADV_COLD ||
	       advice == MADV_PAGEOUT;
}

/* A module cannot split a mapping. One of these hints must, and they mean nothing to the pager. */
static int split_and_ask(int device, unsigned long command, const struct onsoc_range *range)
{
	void *start = (void *)(uintptr_t)range->address;

	return madvise(start, range->size, MADV_RANDOM) ?: madvise(start, range->size, MADV_NORMAL) ?:
	       ioctl(device, command, range);
}

static int advise_extent(int device, const struct onsoc_range *range, int kind, int advice)
{
	if (kind == ONSOC_EXTENT_UNPROTECTED)
		return madvise((void *)(uintptr_t)range->address, range->size, advice);
	if (kind == ONSOC_EXTENT_FILE && (advice == MADV_FREE || advice == MADV_WIPEONFORK)) {
		errno = EINVAL;
		return -1;
	}
	switch (advice) {
	case MADV_WIPEONFORK:
		return split_and_ask(device, ONSOC_IOC_WIPEONFORK, range);
	case MADV_DOFORK:
		return split_and_ask(device, ONSOC_IOC_DOFORK, range);
	case MADV_COLD:
	case MADV_PAGEOUT:
		return 0;
	default:
		return ioctl(device, ONSOC_IOC_DISCARD, range);
	}
}

/* As Linux does, this goes on past a hole, and reports it at the end. */
static int advise_extents(int device, uintptr_t start, uintptr_t end, int advice)
{
	bool has_hole = false;

	while (start < end) {
		struct onsoc_range range = { start, end - start };
		int kind = ioctl(device, ONSOC_IOC_EXTENT, &range);

		if (kind < 0)
			return -1;
		if (advise_extent(device, &range, kind, advice)) {
			if (kind != ONSOC_EXTENT_UNPROTECTED || errno != ENOMEM)
				return -1;
			has_hole = true;
		}
		start += range.size;
	}
	errno = ENOMEM;
	return has_hole ? -1 : 0;
}

int new_madvise(void *address, size_t size, int advice)
{
	uintptr_t start = (uintptr_t)address, end = start + size;
	int result = madvise(address, size, advice), device;

	if (!result || errno != EINVAL || !needs_pager(advice) || end <= start)
		return with_errno(result);
	device = open_device();
	if (device < 0) {
		errno = EAGAIN;
		return with_errno(-1);
	}
	result = advise_extents(device, start, end, advice);
	close_device(device);
	return with_errno(result);
}
