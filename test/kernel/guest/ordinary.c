// SPDX-License-Identifier: MIT
/*
 * A program that knows nothing of onsoc, with text in every kind of private memory.
 *
 *   ordinary SEED
 *
 * It prints the kinds, whose texts have the seeds that follow SEED. Then it answers
 * each line of input with "ok" if they are all intact, until the line "quit".
 */

#include <dlfcn.h>
#include <fcntl.h>
#include <linux/futex.h>
#include <pthread.h>
#include <semaphore.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <threads.h>
#include <time.h>

#include "check.h"

#define SIZE		64
#define ANONYMOUS	(MAP_PRIVATE | MAP_ANONYMOUS)

static char in_data[SIZE] = { 1 }, in_bss[SIZE];
static __thread char in_tls[SIZE];

static uint32_t first_seed;
static const char *places[32];
static size_t count;
static sem_t filled, finished;

static void keep(const char *kind, char *place)
{
	CHECK(place && place != MAP_FAILED);
	write_text(place, SIZE, first_seed + count);
	places[count++] = place;
	printf("%s ", kind);
}

/* Such text must be gone from DRAM too. */
static void lose(const char *kind, char *place)
{
	keep(kind, place);
	places[count - 1] = NULL;
}

static bool all_intact(void)
{
	for (size_t i = 0; i < count; i++) {
		if (places[i] && !has_text(places[i], SIZE, first_seed + i))
			return false;
	}
	return true;
}

static void *hold_text(void *result)
{
	char on_stack[SIZE];

	keep("thread-stack", on_stack);
	keep("thread-tls", in_tls);
	keep("thread-heap", malloc(SIZE));
	sem_post(&filled);
	while (sem_wait(&finished))
		continue;
	return result;
}

static int nap(void *unused)
{
	return usleep(20000) ?: unused ? 0 : 7;
}

static void check_threads(pthread_t running)
{
	const struct timespec past = { .tv_sec = 1 };
	uint32_t word = 0;
	thrd_t thread;
	int result;

	CHECK(pthread_timedjoin_np(running, NULL, &past) == ETIMEDOUT);
	CHECK(pthread_join(pthread_self(), NULL) == EDEADLK);
	CHECK(!thrd_create(&thread, nap, NULL) && !thrd_join(thread, &result) && result == 7);
	/* As std::future waits. */
	CHECK(syscall(SYS_futex, &word, FUTEX_WAIT, 1, NULL) == -1 && errno == EAGAIN);
}

static void fill_mappings(const char *own_file)
{
	char *pages = mmap(NULL, 3 * PAGE, PROT_NONE, ANONYMOUS, -1, 0);

	CHECK(!mprotect(pages, 2 * PAGE, READ_WRITE));
	keep("reserved", pages);
	lose("discarded", pages + PAGE);
	CHECK(!madvise(pages + PAGE, PAGE, MADV_DONTNEED));

	pages = mmap(NULL, PAGE, READ_WRITE, ANONYMOUS, -1, 0);
	keep("remapped", pages);
	pages = mremap(pages, PAGE, 40 * PAGE, MREMAP_MAYMOVE);
	CHECK(pages != MAP_FAILED && is_zero(pages + 39 * PAGE, PAGE));
	places[count - 1] = pages;

	pages = mmap(NULL, PAGE, READ_WRITE, MAP_PRIVATE, open(own_file, O_RDONLY), 0);
	CHECK(pages != MAP_FAILED && !memcmp(pages, "\177ELF", 4));
	keep("file", pages);

	CHECK(mmap(NULL, SIZE_MAX / 2, READ_WRITE, ANONYMOUS, -1, 0) == MAP_FAILED);
	CHECK(errno == ENOMEM);
}

/* Last, so that nothing reuses the pages in the control. */
static void fill_what_is_freed(void)
{
	char *page = mmap(NULL, PAGE, READ_WRITE, ANONYMOUS, -1, 0);
	pid_t child;

	fflush(stdout);
	child = fork();
	if (!child) {
		lose("child", malloc(SIZE));
		fflush(stdout);
		_exit(!all_intact());
	}
	count++;
	CHECK(end_of(child) == 0);
	lose("unmapped", page);
	CHECK(!munmap(page, PAGE));
}

static void fill_deep_stack(void (*then)(void))
{
	char deep[1 << 20];

	keep("deep-stack", deep);
	then();
}

static void answer(void)
{
	char line[16];

	fill_what_is_freed();
	puts("");
	while (!fflush(stdout) && fgets(line, sizeof(line), stdin) && strcmp(line, "quit\n"))
		puts(all_intact() ? "ok" : "damaged");
}

int main(int argc, char **argv)
{
	char on_stack[SIZE];
	pthread_t thread;
	void *result;

	CHECK(argc == 2);
	first_seed = strtoul(argv[1], NULL, 10);
	keep("data", in_data);
	keep("bss", in_bss);
	keep("tls", in_tls);
	keep("stack", on_stack);
	keep("heap", malloc(SIZE));
	keep("large-block", malloc(1 << 20));
	keep("sbrk", sbrk(SIZE));
	/* A writable table of a library that is loaded late, and never used. */
	keep("dlopen", dlsym(dlopen("libreadline.so.8", RTLD_NOW), "emacs_ctlx_keymap"));
	fill_mappings("/proc/self/exe");

	CHECK(!sem_init(&filled, 0, 0) && !sem_init(&finished, 0, 0));
	CHECK(!pthread_create(&thread, NULL, hold_text, on_stack) && !sem_wait(&filled));
	check_threads(thread);
	fill_deep_stack(answer);

	CHECK(!sem_post(&finished) && !pthread_join(thread, &result) && result == on_stack);
	return puts("joined") < 0;
}
