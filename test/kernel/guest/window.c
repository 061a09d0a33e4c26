// SPDX-License-Identifier: MIT
/*
 * Walks through a small window. The first five print faults and pages opened, per 100 accesses.
 *
 *   window forwards | backwards | loop | hot | busy | writes | sharing FRAMES
 */

#include <fcntl.h>
#include <pthread.h>
#include <sys/ioctl.h>
#include <sys/resource.h>

#include <onsoc/memory.h>

#include "check.h"

#define FRAMES	32
#define THREADS	3
#define ADDS	150

static uint32_t *memory;
static int shared_pages;

static struct onsoc_pager_status status(void)
{
	struct onsoc_pager_status result;
	int device = open(ONSOC_DEVICE_PATH, O_RDONLY);

	CHECK(!ioctl(device, ONSOC_IOC_PAGER_STATUS, &result) && !close(device));
	return result;
}

static uint32_t *word_of(int page)
{
	return memory + page * PAGE / sizeof(*memory);
}

/* Each page starts with its number. */
static void allocate(int pages, int frames)
{
	const struct onsoc_options options = { .flags = ONSOC_OPTION_ALWAYS, .frames = frames };

	memory = onsoc_memory_alloc(pages * PAGE, &options);
	CHECK(memory);
	for (int page = pages - 1; page >= 0; page--)
		__atomic_store_n(word_of(page), page, __ATOMIC_RELAXED);
}

static int forwards(int step)
{
	return step % 200;
}

static int backwards(int step)
{
	return 199 - forwards(step);
}

/* Just too many pages, so that the least recently used is always the next. */
static int loop(int step)
{
	return backwards(step % (FRAMES + 4));
}

/* Every other access is to one of four pages. */
static int hot(int step)
{
	return step % 2 ? step % 8 : backwards(step / 2 % 190);
}

/* Half of the window is in use all the time, and a scan goes through the rest. */
static int busy(int step)
{
	return step % 2 ? step % FRAMES : backwards(step / 2 % 160);
}

/* The first half of the steps only warm up. */
static void walk(int (*page_at)(int), int steps)
{
	struct onsoc_pager_status before = { 0 }, after;

	allocate(200, FRAMES);
	for (int step = 0; step < 2 * steps; step++) {
		if (step == steps)
			before = status();
		CHECK(__atomic_load_n(word_of(page_at(step)), __ATOMIC_RELAXED) == (uint32_t)page_at(step));
	}
	after = status();
	printf("%llu %llu\n", (after.faults - before.faults) * 100 / steps,
	       (after.pages_opened - before.pages_opened) * 100 / steps);
}

/* Prints the faults that Linux itself counts, for writes to 100 evicted pages. */
static void writes(void)
{
	struct rusage before, after;

	allocate(100, 4);
	CHECK(!getrusage(RUSAGE_SELF, &before));
	for (int page = 99; page >= 0; page--)
		__atomic_store_n(word_of(page), 0, __ATOMIC_RELAXED);
	CHECK(!getrusage(RUSAGE_SELF, &after));
	printf("%ld\n", after.ru_minflt - before.ru_minflt);
}

static void *add_to_each(void *unused)
{
	for (int step = 0; step < ADDS * shared_pages; step++)
		__atomic_fetch_add(word_of(step % shared_pages), 1, __ATOMIC_RELAXED);
	return unused;
}

/* Threads fault on the same pages, and evict each other's. No write may be lost. */
static void sharing(int frames)
{
	pthread_t threads[THREADS];

	shared_pages = frames + 4;
	allocate(shared_pages, frames);
	for (int i = 0; i < THREADS; i++)
		CHECK(!pthread_create(&threads[i], NULL, add_to_each, NULL));
	for (int i = 0; i < THREADS; i++)
		CHECK(!pthread_join(threads[i], NULL));
	for (int page = 0; page < shared_pages; page++)
		printf("%u%c", *word_of(page) - page, page < shared_pages - 1 ? ' ' : '\n');
}

int main(int argc, char **argv)
{
	const char *name = argc > 1 ? argv[1] : "";

	if (!strcmp(name, "forwards"))
		walk(forwards, 200);
	else if (!strcmp(name, "backwards"))
		walk(backwards, 200);
	else if (!strcmp(name, "loop"))
		walk(loop, 1000);
	else if (!strcmp(name, "hot"))
		walk(hot, 800);
	else if (!strcmp(name, "busy"))
		walk(busy, 2000);
	else if (!strcmp(name, "writes"))
		writes();
	else if (!strcmp(name, "sharing") && argc == 3)
		sharing(atoi(argv[2]));
	else
		errx(2, "wrong usage");
	return 0;
}
