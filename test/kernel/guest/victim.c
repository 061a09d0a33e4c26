// SPDX-License-Identifier: MIT
/*
 * Has tamper.ko attack its stored pages, at each integrity level there is.
 *
 *   victim attacks		prints each attack, its level, and what a read then gives
 *   victim describe SEED	prints tamper.ko's description of a page of that text
 */

#include <fcntl.h>
#include <setjmp.h>
#include <signal.h>
#include <sys/ioctl.h>

#include <onsoc/memory.h>

#include "check.h"

#define PARAMETER "/sys/module/tamper/parameters/page"
/* Enough for a tree of two levels. The pages under attack are in different leaves. */
#define PAGES	40
#define TARGET	3
#define OTHER	37

static sigjmp_buf on_bus_error;
static struct onsoc_pager_status status;
static bool has_sram;
static int device;

static void jump_back(int number)
{
	siglongjmp(on_bus_error, number);
}

static void tamper(const char *action, const char *page, const char *other)
{
	int file = open(PARAMETER, O_WRONLY);

	CHECK(dprintf(file, "%s %p %p", action, page, other ?: page) > 0 && !close(file));
}

/* Unlocking empties the window. It ends locked, where sealed pages stay so. */
static void seal_pages(void)
{
	CHECK(!ioctl(device, ONSOC_IOC_UNLOCK) && !ioctl(device, ONSOC_IOC_LOCK));
}

/* Then uses more leaves of counters than SRAM holds, so that the others go back to DRAM. */
static void seal_all(void)
{
	const struct onsoc_options few_frames = { .frames = status.fewest_frames };
	const size_t leaf = 16 * PAGE, size = (32 + few_frames.frames) * leaf;
	char *memory;

	seal_pages();
	if (!has_sram)
		return;
	memory = onsoc_memory_alloc(size, &few_frames);
	CHECK(memory);
	for (size_t at = 0; at < size; at += leaf)
		write_text(memory + at, 1, 0);
	CHECK(!onsoc_memory_free(memory, size));
}

/* If it stays locked, which needs SRAM, pages are opened into frames. */
static void allow_access(bool locked)
{
	CHECK(locked || !ioctl(device, ONSOC_IOC_UNLOCK));
}

static const char *outcome(const char *page, uint32_t seed, bool locked)
{
	allow_access(locked);
	if (sigsetjmp(on_bus_error, true))
		return "SIGBUS";
	return has_text(page, PAGE, seed) ? "right" : "wrong";
}

static char *prepare(enum onsoc_integrity level, uint32_t seed)
{
	char *memory = onsoc_memory_alloc(PAGES * PAGE, &(struct onsoc_options){ .integrity = level });

	CHECK(memory);
	write_text(memory + TARGET * PAGE, PAGE, seed);
	write_text(memory + OTHER * PAGE, PAGE, seed + 1);
	return memory;
}

static void attack(const char *name, enum onsoc_integrity level, bool locked)
{
	char *memory = prepare(level, 1), *foreign = prepare(level, 3);
	char *page = memory + TARGET * PAGE;

	seal_all();
	if (!strncmp(name, "replay", 6)) {
		tamper("record", page, NULL);
		allow_access(locked);
		write_text(page, PAGE, 5);
		if (strcmp(name, "replay-early")) {
			seal_all();
			tamper(name, page, NULL);
		} else {
			seal_pages();
			tamper("replay-path", page, NULL);
		}
		printf(" %s", outcome(page, 5, locked));
	} else if (!strcmp(name, "swap-regions")) {
		tamper("swap", page, foreign + TARGET * PAGE);
		printf(" %s", outcome(page, 1, locked));
	} else {
		/* Doing it again undoes it, and then nothing may have been lost. */
		for (int i = 0; i < 2; i++) {
			CHECK(!ioctl(device, ONSOC_IOC_LOCK));
			tamper(name, page, memory + OTHER * PAGE);
			printf("%s%s", i ? "," : " ", outcome(page, 1, locked));
			if (level == ONSOC_INTEGRITY_NONE)
				break;
		}
	}
	CHECK(!onsoc_memory_free(memory, PAGES * PAGE) && !onsoc_memory_free(foreign, PAGES * PAGE));
}

static void attacks(void)
{
	static const char *const names[] = {
		"flip", "flip-counter", "flip-parent", "swap", "swap-regions", "replay",
		"replay-path", "replay-early",
	};
	const enum onsoc_integrity best = has_sram ? ONSOC_INTEGRITY_TREE : ONSOC_INTEGRITY_TAGS;

	signal(SIGBUS, jump_back);
	for (size_t i = 0; i < ARRAY_SIZE(names); i++) {
		printf("%s", names[i]);
		for (enum onsoc_integrity level = ONSOC_INTEGRITY_NONE; level <= best; level++)
			attack(names[i], level, false);
		if (has_sram)
			attack(names[i], ONSOC_INTEGRITY_BEST, true);
		putchar('\n');
	}
}

static void describe(uint32_t seed)
{
	char *memory = prepare(ONSOC_INTEGRITY_BEST, seed);
	char line[512];

	seal_all();
	tamper("record", memory + TARGET * PAGE, NULL);
	CHECK(fgets(line, sizeof(line), fopen(PARAMETER, "r")));
	fputs(line, stdout);
	allow_access(false);
}

int main(int argc, char **argv)
{
	device = open(ONSOC_DEVICE_PATH, O_RDONLY);
	CHECK(!ioctl(device, ONSOC_IOC_PAGER_STATUS, &status));
	has_sram = status.frames;
	if (argc == 2 && !strcmp(argv[1], "attacks"))
		attacks();
	else if (argc == 3 && !strcmp(argv[1], "describe"))
		describe(strtoul(argv[2], NULL, 10));
	else
		errx(2, "wrong usage");
	return 0;
}
