// SPDX-License-Identifier: MIT
/*
 * Writes text to many pages, and frees them in each way there is. Too many are
 * freed for the kernel to reuse them all, so only a wipe gets them out of DRAM.
 *
 *   freed protected|ordinary SEED	prints the ways, whose texts have the seeds from SEED
 *   freed originals			adopts pages, and prints the frame numbers that they had
 */

#include <fcntl.h>
#include <signal.h>
#include <sys/ioctl.h>

#include <onsoc/memory.h>

#include "check.h"

#define PAGES	256
#define SIZE	(PAGES * PAGE)

static bool is_protected;
static uint32_t seed;
static int device;

static char *map_text(const char *way, bool in_pager)
{
	char *memory = in_pager ? onsoc_memory_alloc(SIZE + PAGE, NULL) :
		       mmap(NULL, SIZE + PAGE, READ_WRITE, MAP_PRIVATE | MAP_ANON, -1, 0);

	CHECK(memory && memory != MAP_FAILED);
	for (int i = 0; i < PAGES; i++)
		write_text(memory + i * PAGE + PAGE / 2, 16, seed);
	seed++;
	printf("%s ", way);
	return memory;
}

static int on_pages(unsigned long command, const char *memory, size_t size)
{
	return ioctl(device, command, &(struct onsoc_range){ (uintptr_t)memory, size });
}

/* Returns a process that has the only copy of a text. */
static pid_t start_holder(void)
{
	char *memory = map_text("killed", is_protected);
	pid_t child = fork();

	if (!child)
		_exit(pause());
	/* An ordinary page is copied when it is written. */
	memset(memory, 0, SIZE);
	return child;
}

/* Nothing is allocated once the freeing has begun. */
static void free_each_way(void)
{
	pid_t holder = start_holder();
	char *adopted = map_text("adopted", false), *unmapped = map_text("unmapped", is_protected);
	char *trimmed = map_text("trimmed", is_protected);
	char *discarded = map_text("discarded", is_protected);

	map_text("exited", is_protected);
	CHECK(!fflush(stdout));
	CHECK(!is_protected || !on_pages(ONSOC_IOC_ADOPT, adopted, SIZE));
	CHECK(!munmap(adopted, SIZE + PAGE));
	CHECK(!munmap(unmapped, SIZE + PAGE) && !munmap(trimmed, SIZE));
	CHECK(is_protected ? !on_pages(ONSOC_IOC_DISCARD, discarded, SIZE) :
	      !madvise(discarded, SIZE, MADV_DONTNEED));
	CHECK(!kill(holder, SIGKILL) && end_of(holder) == -SIGKILL);
}

static void adopt_originals(void)
{
	char *memory = mmap(NULL, 3 * PAGE, READ_WRITE, MAP_PRIVATE | MAP_ANON, -1, 0);
	int map = open("/proc/self/pagemap", O_RDONLY);
	uint64_t entries[3];

	fill(memory, 3, 1);
	CHECK(pread64(map, entries, sizeof(entries), (uintptr_t)memory / PAGE * 8) == sizeof(entries));
	CHECK(!on_pages(ONSOC_IOC_ADOPT, memory, 3 * PAGE) && is_filled(memory, 3, 1));
	for (size_t i = 0; i < ARRAY_SIZE(entries); i++)
		printf("%llu ", entries[i] & ((1ull << 55) - 1));
}

int main(int argc, char **argv)
{
	device = open(ONSOC_DEVICE_PATH, O_RDWR);
	if (argc == 2 && !strcmp(argv[1], "originals")) {
		adopt_originals();
		return 0;
	}
	CHECK(argc == 3);
	is_protected = !strcmp(argv[1], "protected");
	seed = strtoul(argv[2], NULL, 10);
	free_each_way();
	return 0;
}
