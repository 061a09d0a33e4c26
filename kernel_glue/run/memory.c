// SPDX-License-Identifier: MIT
/* Replaces the functions that make or change private memory. */

#include <errno.h>
#include <linux/futex.h>
#include <stdint.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "run.h"

/* Each step of the heap is one mapping, and a process may have only so many. */
#define HEAP_STEP (4ul << 20)

#ifndef MAP_32BIT
#define MAP_32BIT 0
#endif
#ifndef MAP_DROPPABLE
#define MAP_DROPPABLE 0x08
#endif

static uintptr_t heap_start, heap_break, heap_end;

int adopt(uintptr_t start, uintptr_t size, const struct onsoc_options *options)
{
	return ask_pager(ONSOC_IOC_ADOPT, RANGE(start, size), options);
}

static void *map_protected(void *address, size_t size, int protection, int flags)
{
	int device = open_device();

	if (device < 0) {
		errno = ENOMEM;
		return MAP_FAILED;
	}
	flags &= MAP_FIXED | MAP_FIXED_NOREPLACE | MAP_NORESERVE | MAP_32BIT;
	address = mmap(address, size, protection, flags | MAP_SHARED, device, 0);
	close_device(device);
	return address;
}

/* Beyond the end of the file there is nothing to copy, and nothing can be written. */
static int adopt_file_mapping(void *address, size_t size, int file, off64_t offset)
{
	struct stat64 status;

	if (fstat64(file, &status))
		return -1;
	if (S_ISREG(status.st_mode))
		size = MIN((uint64_t)size, (uint64_t)MAX(status.st_size - offset, 0));
	return adopt((uintptr_t)address, size, NULL);
}

/* Linux checks the request and sets the mapping's flags, and adoption keeps them. */
static void *map_droppable(void *address, size_t size, int protection, int flags)
{
	address = mmap(address, size, PROT_READ | PROT_WRITE, flags & ~MAP_POPULATE, -1, 0);
	if (address == MAP_FAILED ||
	    (!adopt((uintptr_t)address, size, NULL) && !mprotect(address, size, protection)))
		return address;
	munmap(address, size);
	errno = ENOMEM;
	return MAP_FAILED;
}

static void *new_mmap64(void *address, size_t size, int protection, int flags, int file,
			off64_t offset)
{
	bool is_data = !(protection & PROT_EXEC);
	bool is_private_data = is_data && (flags & MAP_TYPE) == MAP_PRIVATE;

	if (is_private_data && (flags & MAP_ANONYMOUS))
		return (void *)with_errno((long)map_protected(address, size, protection, flags));
	if (is_data && (flags & MAP_TYPE) == MAP_DROPPABLE && (flags & MAP_ANONYMOUS))
		return (void *)with_errno((long)map_droppable(address, size, protection, flags));

	address = mmap64(address, size, protection, flags, file, offset);
	if (address != MAP_FAILED && is_private_data && (protection & PROT_WRITE) &&
	    adopt_file_mapping(address, size, file, offset)) {
		munmap(address, size);
		address = MAP_FAILED;
		errno = ENOMEM;
	}
	return (void *)with_errno((long)address);
}

static void *new_mmap(void *address, size_t size, int protection, int flags, int file, off_t offset)
{
	return new_mmap64(address, size, protection, flags, file, (unsigned long)offset);
}

/* The kernel will not grow a PFN mapping. */
static void *remap_by_copying(void *old, size_t old_size, size_t size, int flags, void *new)
{
	int protection = ask_pager(ONSOC_IOC_PROTECTION, RANGE(old, old_size), NULL);
	struct onsoc_move move;

	if (protection < 0 || !(flags & MREMAP_MAYMOVE)) {
		errno = protection < 0 ? EFAULT : ENOMEM;
		return MAP_FAILED;
	}
	if (flags & MREMAP_FIXED)
		new = map_protected(new, size, PROT_READ | PROT_WRITE, MAP_FIXED);
	else
		new = map_protected(NULL, size, PROT_READ | PROT_WRITE, 0);
	if (new == MAP_FAILED)
		return new;
	move = (struct onsoc_move){ *RANGE(old, old_size), *RANGE(new, size) };
	if (ask_pager(ONSOC_IOC_INHERIT, &move, NULL) ||
	    mprotect(old, old_size, protection | PROT_READ)) {
		munmap(new, size);
		errno = EFAULT;
		return MAP_FAILED;
	}
	memcpy(new, old, roundup(MIN(old_size, size), getpagesize()));
	mprotect(new, size, protection);
	munmap(old, old_size);
	return new;
}

static void *new_mremap(void *old, size_t old_size, size_t size, int flags, void *new)
{
	void *result = mremap(old, old_size, size, flags, flags & MREMAP_FIXED ? new : NULL);

	if (result == MAP_FAILED && errno == EFAULT)
		result = remap_by_copying(old, old_size, size, flags, new);
	return (void *)with_errno((long)result);
}

static bool move_break(uintptr_t wanted)
{
	uintptr_t end = roundup(wanted, HEAP_STEP), first_unused = roundup(wanted, getpagesize());

	if (wanted < heap_start || end < wanted)
		return false;
	if (end > heap_end) {
		if (map_protected((void *)heap_end, end - heap_end, PROT_READ | PROT_WRITE,
				  MAP_FIXED_NOREPLACE) == MAP_FAILED)
			return false;
		heap_end = end;
	}
	/* calloc() counts on zeros when the heap grows again. */
	return first_unused >= heap_break ||
	       !ask_pager(ONSOC_IOC_DISCARD, RANGE(first_unused, heap_break - first_unused), NULL);
}

static int new_brk(void *wanted)
{
	if (move_break((uintptr_t)wanted))
		heap_break = (uintptr_t)wanted;
	*programs(__curbrk) = (void *)heap_break;
	errno = ENOMEM;
	return with_errno(heap_break < (uintptr_t)wanted ? -1 : 0);
}

static long new_syscall(long number, long a, long b, long c, long d, long e, long f)
{
	long result;

	switch (number) {
#ifdef SYS_mmap2
	case SYS_mmap2:
		return (long)new_mmap64((void *)a, b, c, d, e, (unsigned long)f * 4096ll);
#else
	case SYS_mmap:
		return (long)new_mmap64((void *)a, b, c, d, e, f);
#endif
	case SYS_mremap:
		return (long)new_mremap((void *)a, b, c, d, (void *)e);
	case SYS_madvise:
		return new_madvise((void *)a, b, c);
	case SYS_brk:
		new_brk((void *)a);
		return heap_break;
	case SYS_execve:
		return programs(execve)((void *)a, (void *)b, (void *)c);
	case SYS_execveat:
		return programs(execveat)(a, (void *)b, (void *)c, (void *)d, e);
	}

	result = syscall(number, a, b, c, d, e, f);
	/* A shared futex needs a struct page. Nobody can share this memory anyway. */
	if (number == SYS_futex && result == -1 && errno == EFAULT)
		result = syscall(number, a, b | FUTEX_PRIVATE_FLAG, c, d, e, f);
	return with_errno(result);
}

void redirect_memory(void)
{
	heap_start = roundup((uintptr_t)syscall(SYS_brk, 0), getpagesize());
	heap_break = heap_start;
	heap_end = heap_start;
	*programs(__curbrk) = (void *)heap_break;

	redirect(mmap, new_mmap);
	redirect(mmap64, new_mmap64);
	redirect(mremap, new_mremap);
	redirect(madvise, new_madvise);
	redirect(brk, new_brk);
	redirect(syscall, new_syscall);
}
