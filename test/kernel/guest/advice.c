// SPDX-License-Identifier: MIT
/*
 * Checks madvise(), MAP_DROPPABLE and mremap(). It must pass with and without `onsocctl run`,
 * so Linux itself shows that the checks are right. It ends by printing whether the kernel has
 * MAP_DROPPABLE, and how much memory protected programs have outside the pager.
 */

#include <fcntl.h>
#include <signal.h>
#include <sys/ioctl.h>
#include <sys/mman.h>

#include <onsoc/ioctl.h>

#include "check.h"

#ifndef MAP_DROPPABLE
#define MAP_DROPPABLE 0x08
#endif

/* What the loader mapped from this program's file. */
static char in_data[PAGE] __attribute__((__aligned__(PAGE))) = "initial";

static char *map_anonymous(int pages, int type)
{
	char *memory = mmap(NULL, pages * PAGE, READ_WRITE, type | MAP_ANONYMOUS, -1, 0);

	CHECK(memory != MAP_FAILED);
	fill(memory, pages, 1);
	return memory;
}

/* A file of pages with the seeds from 100. */
static int make_file(int pages)
{
	int file = open("/tmp/advice.file", O_RDWR | O_CREAT | O_TRUNC, 0600);
	char page[PAGE];

	for (int i = 0; i < pages; i++) {
		write_text(page, PAGE, 100 + i);
		CHECK(write(file, page, PAGE) == PAGE);
	}
	CHECK(!unlink("/tmp/advice.file"));
	return file;
}

static char *grow(char *memory, int pages, int new_pages)
{
	memory = mremap(memory, pages * PAGE, new_pages * PAGE, MREMAP_MAYMOVE);
	CHECK(memory != MAP_FAILED);
	return memory;
}

static void wipe_on_fork(void)
{
	char *memory = map_anonymous(4, MAP_PRIVATE), *middle = memory + PAGE;

	CHECK(!madvise(middle, 2 * PAGE - 1, MADV_WIPEONFORK));
	IN_CHILD(is_filled(memory, 1, 1) && is_zero(middle, 2 * PAGE) &&
		 is_filled(memory + 3 * PAGE, 1, 4));
	CHECK(is_filled(memory, 4, 1));
	/* The child's mapping is marked too. */
	if (!fork()) {
		fill(middle, 1, 9);
		IN_CHILD(is_zero(middle, PAGE));
		_exit(!is_filled(middle, 1, 9));
	}
	CHECK(end_of(-1) == 0);

	CHECK(!madvise(middle, PAGE, MADV_KEEPONFORK));
	IN_CHILD(is_filled(memory, 2, 1) && is_zero(memory + 2 * PAGE, PAGE));
	middle = grow(memory + 2 * PAGE, 1, 3);
	fill(middle + PAGE, 2, 4);
	IN_CHILD(is_zero(middle, 3 * PAGE));
	CHECK(is_filled(middle, 3, 3));
}

static void do_not_fork(void)
{
	char *memory = map_anonymous(2, MAP_PRIVATE);

	CHECK(!madvise(memory, 2 * PAGE, MADV_DONTFORK) && !madvise(memory, PAGE, MADV_DOFORK));
	IN_CHILD(is_filled(memory, 1, 1) && madvise(memory + PAGE, PAGE, MADV_NORMAL));
}

static const char *droppable(void)
{
	char *memory = mmap(NULL, PAGE, PROT_NONE, MAP_DROPPABLE | MAP_ANONYMOUS, -1, 0);

	if (memory == MAP_FAILED)
		return strerror(errno);
	CHECK(end_of_writing(memory) == -SIGSEGV);
	FAILS(mmap(NULL, PAGE, READ_WRITE, MAP_DROPPABLE | MAP_ANONYMOUS | MAP_LOCKED, -1, 0), EINVAL);
	memory = map_anonymous(2, MAP_DROPPABLE);
	FAILS(madvise(memory, PAGE, MADV_KEEPONFORK), EINVAL);
	IN_CHILD(is_zero(memory, 2 * PAGE));
	CHECK(is_filled(memory, 2, 1));
	return "droppable";
}

static void file_mapping(void)
{
	int file = make_file(6);
	char *memory = mmap(NULL, 3 * PAGE, READ_WRITE, MAP_PRIVATE, file, PAGE), page[PAGE];

	CHECK(memory != MAP_FAILED);
	fill(memory, 3, 1);
	FAILS(madvise(memory, PAGE, MADV_FREE), EINVAL);
	FAILS(madvise(memory, PAGE, MADV_WIPEONFORK), EINVAL);

	/* It gets what the file holds now, which need be neither open nor named. */
	write_text(page, PAGE, 50);
	CHECK(pwrite(file, page, PAGE, 2 * PAGE) == PAGE && !close(file));
	CHECK(!madvise(memory + PAGE, PAGE, MADV_DONTNEED));
	CHECK(is_filled(memory, 1, 1) && is_filled(memory + PAGE, 1, 50));
	IN_CHILD(!madvise(memory, PAGE, MADV_DONTNEED) && is_filled(memory, 1, 101));

	memory = grow(memory, 3, 5);
	CHECK(is_filled(memory + 2 * PAGE, 1, 3) && is_filled(memory + 3 * PAGE, 2, 104));
	CHECK(!mprotect(memory, 5 * PAGE, PROT_READ));
	CHECK(!madvise(memory + 2 * PAGE, PAGE, MADV_DONTNEED));
	CHECK(is_filled(memory + 2 * PAGE, 3, 103) && !munmap(memory, 5 * PAGE));

	fill(in_data, 1, 1);
	CHECK(!madvise(in_data, PAGE, MADV_DONTNEED) && !strcmp(in_data, "initial"));
}

/* Anonymous memory, a read-only file, a hole, a writable file, and anonymous memory. */
static void mixed_range(void)
{
	char *memory = map_anonymous(5, MAP_PRIVATE);
	int file = make_file(1), flags = MAP_PRIVATE | MAP_FIXED;

	CHECK(mmap(memory + PAGE, PAGE, PROT_READ, flags, file, 0) != MAP_FAILED);
	CHECK(mmap(memory + 3 * PAGE, PAGE, READ_WRITE, flags, file, 0) != MAP_FAILED);
	fill(memory + 3 * PAGE, 1, 9);
	CHECK(!munmap(memory + 2 * PAGE, PAGE));

	FAILS(madvise(memory + 1, PAGE, MADV_DONTNEED), EINVAL);
	FAILS(madvise(memory, -PAGE, MADV_DONTNEED), EINVAL);
	CHECK(!madvise(memory, 0, MADV_DONTNEED) && !madvise(memory, 2 * PAGE, MADV_COLD));
	CHECK(is_filled(memory, 1, 1));
	FAILS(madvise(memory, 5 * PAGE, MADV_DONTNEED), ENOMEM);
	CHECK(is_zero(memory, PAGE) && is_filled(memory + PAGE, 1, 100));
	CHECK(is_filled(memory + 3 * PAGE, 1, 100) && is_zero(memory + 4 * PAGE, PAGE));
}

int main(void)
{
	struct onsoc_pager_status status;
	const char *has_droppable = droppable();

	wipe_on_fork();
	do_not_fork();
	file_mapping();
	mixed_range();
	CHECK(!ioctl(open(ONSOC_DEVICE_PATH, O_RDONLY), ONSOC_IOC_PAGER_STATUS, &status));
	return printf("%s, %llu stray bytes\n", has_droppable, status.stray_bytes) < 0;
}
