// SPDX-License-Identifier: MIT
/*
 * Leaves nothing of this process in DRAM.
 *
 * libcryptsetup wipes its own copies of a key, but the hash and cipher code
 * under it leaves others on the stack, in freed blocks and in vector registers,
 * and the kernel frees a process's pages as they are.
 */

#include <errno.h>
#include <fcntl.h>
#include <malloc.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <time.h>
#include <unistd.h>

#include "onsocctl.h"

static const int fatal_signals[] = { SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGPIPE };
static bool is_protected;

void defer_signals(bool defer)
{
	sigset_t signals;

	sigemptyset(&signals);
	for (size_t i = 0; i < ARRAY_SIZE(fatal_signals); i++)
		sigaddset(&signals, fatal_signals[i]);
	sigprocmask(defer ? SIG_BLOCK : SIG_UNBLOCK, &signals, NULL);
}

/* Fills them with ones: XSAVE skips registers that are zero, and would keep their old copy. */
static void overwrite_vector_registers(void)
{
#define FOR_16(body) ".irp n,0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15\n" body "\n.endr"
#define FOR_32(body) ".irp n,16,17,18,19,20,21,22,23,24,25,26,27,28,29,30,31\n" \
		     body "\n.endr\n" FOR_16(body)
#if defined(__x86_64__)
	if (__builtin_cpu_supports("avx512f"))
		asm volatile(FOR_32("vpternlogd $0xff, %zmm\\n, %zmm\\n, %zmm\\n"));
	else if (__builtin_cpu_supports("avx"))
		asm volatile(FOR_16("vcmptrueps %ymm\\n, %ymm\\n, %ymm\\n"));
	else
		asm volatile(FOR_16("pcmpeqd %xmm\\n, %xmm\\n"));
#elif defined(__aarch64__)
	asm volatile(FOR_32("movi v\\n\\().16b, #0xff"));
#elif defined(__arm__)
	asm volatile(".fpu neon\n" FOR_16("vmov.i8 q\\n, #0xff"));
#else
#error "onsocctl does not know this architecture's registers"
#endif
	/* Being switched out replaces the copy that the kernel keeps. */
	nanosleep(&(struct timespec){ .tv_nsec = 1000000 }, NULL);
}

struct range {
	uintptr_t start, end;
};

/* Uses no stdio and no heap, so that a signal handler may call it. */
static size_t find_writable_memory(struct range *ranges, size_t limit)
{
	static char maps[1 << 17];
	int file = open("/proc/self/maps", O_RDONLY);
	size_t size = 0, count = 0;
	ssize_t got;

	while ((got = read(file, maps + size, sizeof(maps) - 1 - size)) > 0)
		size += got;

	for (char *line = maps, *end; (end = strchr(line, '\n')) && count < limit; line = end + 1) {
		ranges[count].start = strtoul(line, &line, 16);
		ranges[count].end = strtoul(line + 1, &line, 16);
		if (!strncmp(line, " rw-p", 5))
			count++;
	}
	return count;
}

/* Wipes the stack where overwrite_memory_and_exit() will have its frame, which that must skip. */
__attribute__((__noinline__, no_stack_protector))
static void overwrite_dead_stack(void)
{
	char dead[16384];

	explicit_bzero(dead, sizeof(dead));
}

/* Once this has started the C library is unusable, so it calls nothing but _exit(). */
__attribute__((__noinline__, no_stack_protector))
static _Noreturn void overwrite_memory_and_exit(int status)
{
	void (*volatile exit_now)(int) = _exit;
	struct range ranges[512];
	size_t count = find_writable_memory(ranges, ARRAY_SIZE(ranges));
	/* This function's frame: @ranges, and a few words on either side. */
	uintptr_t live_start = (uintptr_t)ranges - 256;
	uintptr_t live_end = (uintptr_t)ranges + sizeof(ranges) + 256;

	for (size_t i = 0; i < count; i++) {
		for (uintptr_t at = ranges[i].start; at < ranges[i].end; at += sizeof(long)) {
			volatile long *word = (long *)at;

			/* Reading first leaves alone the pages that were never used. */
			if ((at < live_start || at >= live_end) && *word)
				*word = 0;
		}
	}
	exit_now(status);
	__builtin_unreachable();
}

static _Noreturn void wipe_and_exit(int status)
{
	sigset_t all;

	sigfillset(&all);
	sigprocmask(SIG_BLOCK, &all, NULL);
	restore_terminal();
	overwrite_vector_registers();
	overwrite_dead_stack();
	overwrite_memory_and_exit(status);
}

static void on_signal(int number)
{
	wipe_and_exit(128 + number);
}

void protect_process(void)
{
	if (access("/proc/self/maps", R_OK))
		die(errno, "cannot find this process's memory without /proc");
	if (prctl(PR_SET_DUMPABLE, 0) || mlockall(MCL_CURRENT | MCL_FUTURE | MCL_ONFAULT))
		die(errno, "cannot keep this process out of swap");
	/* Freed blocks stay in the process. */
	mallopt(M_MMAP_MAX, 0);
	mallopt(M_TRIM_THRESHOLD, -1);
	mallopt(M_ARENA_MAX, 1);

	for (size_t i = 0; i < ARRAY_SIZE(fatal_signals); i++)
		signal(fatal_signals[i], on_signal);
	is_protected = true;
}

void leave(int status)
{
	if (fflush(stdout)) {
		perror("onsocctl: standard output");
		status = EXIT_ERROR;
	}
	if (is_protected)
		wipe_and_exit(status);
	exit(status);
}

void die(int error, const char *format, ...)
{
	va_list arguments;

	fputs("onsocctl: ", stderr);
	va_start(arguments, format);
	vfprintf(stderr, format, arguments);
	va_end(arguments);
	if (error)
		fprintf(stderr, ": %s", strerror(error));
	fputc('\n', stderr);
	leave(EXIT_ERROR);
}

void refer_to_doctor(const char *shortfall)
{
	fprintf(stderr, "onsocctl: %s; see `onsocctl doctor`\n", shortfall);
}

char *format(const char *pattern, ...)
{
	va_list arguments;
	char *text;
	int size;

	va_start(arguments, pattern);
	size = vasprintf(&text, pattern, arguments);
	va_end(arguments);
	if (size < 0)
		die(0, "out of memory");
	return text;
}

const char *printable(const char *text)
{
	char *shown = format("%*s", 4 * (int)strlen(text), ""), *end = shown;

	for (const unsigned char *at = (const unsigned char *)text; *at; at++)
		end += sprintf(end, *at >= ' ' && *at <= '~' ? "%c" : "\\x%02x", *at);
	return shown;
}
