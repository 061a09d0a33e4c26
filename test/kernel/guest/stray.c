// SPDX-License-Identifier: MIT
/*
 * A program with memory that `onsocctl run` does not protect.
 *
 *   stray KIND SEED	writes text to a page of that kind, prints "ready", and waits
 *   stray dlopen	prints "ready", then loads and unloads a library for ever
 */

#include <dlfcn.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/shm.h>

#include "check.h"

static void *map_file(int file, int protection, int flags)
{
	CHECK(!ftruncate(file, PAGE));
	return mmap(NULL, PAGE, protection, flags, file, 0);
}

static void *map_segment(void)
{
	int segment = shmget(IPC_PRIVATE, PAGE, 0600);
	void *page = shmat(segment, NULL, 0);

	CHECK(!shmctl(segment, IPC_RMID, NULL));
	return page;
}

static void *map_page(const char *kind)
{
	int file = open("/tmp/stray.file", O_RDWR | O_CREAT, 0600);

	if (!strcmp(kind, "private"))
		return mmap(NULL, PAGE, READ_WRITE, MAP_PRIVATE | MAP_ANON, -1, 0);
	if (!strcmp(kind, "shared"))
		return mmap(NULL, PAGE, READ_WRITE, MAP_SHARED | MAP_ANON, -1, 0);
	if (!strcmp(kind, "memfd"))
		return map_file(memfd_create("stray", 0), READ_WRITE, MAP_SHARED);
	if (!strcmp(kind, "sysv"))
		return map_segment();
	if (!strcmp(kind, "shared-file"))
		return map_file(file, READ_WRITE, MAP_SHARED);
	if (!strcmp(kind, "made-writable")) {
		void *page = map_file(file, PROT_READ, MAP_PRIVATE);

		CHECK(!mprotect(page, PAGE, READ_WRITE));
		return page;
	}
	CHECK(!strcmp(kind, "jit") || !strcmp(kind, "made-read-only"));
	return mmap(NULL, PAGE, READ_WRITE | PROT_EXEC, MAP_PRIVATE | MAP_ANON, -1, 0);
}

static void say_ready(void)
{
	CHECK(puts("ready") > 0 && !fflush(stdout));
}

int main(int argc, char **argv)
{
	void *page;

	if (argc == 2 && !strcmp(argv[1], "dlopen")) {
		say_ready();
		for (;;) {
			void *library = dlopen("libz.so.1", RTLD_NOW);

			CHECK(library && !dlclose(library) && !usleep(5000));
		}
	}
	CHECK(argc == 3);
	page = map_page(argv[1]);
	CHECK(page != MAP_FAILED);
	write_text(page, 64, strtoul(argv[2], NULL, 10));
	CHECK(strcmp(argv[1], "made-read-only") || !mprotect(page, PAGE, PROT_READ));
	say_ready();
	return pause();
}
