/* SPDX-License-Identifier: MIT */
/* What the guest programs that test the pager share. */
#ifndef ONSOC_TEST_CHECK_H
#define ONSOC_TEST_CHECK_H

#include <err.h>
#include <errno.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#define PAGE 4096ul
#define READ_WRITE (PROT_READ | PROT_WRITE)
#define ARRAY_SIZE(array) (sizeof(array) / sizeof(*(array)))

static inline void check(bool holds, const char *condition, int line)
{
	if (!holds)
		errx(1, "line %d: not so that %s (errno: %s)", line, condition, strerror(errno));
}

#define CHECK(condition) check(condition, #condition, __LINE__)
#define FAILS(call, error) CHECK((long)(call) == -1 && errno == (error))
#define IN_CHILD(condition) CHECK(end_of(fork() ?: (_exit(!(condition)), 0)) == 0)

static inline uint32_t next_random(uint32_t *state)
{
	*state = *state * 1103515245 + 12345;
	return *state >> 16;
}

/* A byte at a time, so that no register ever holds the text. pager.py makes the same. */
static inline void write_text(void *place, size_t size, uint32_t seed)
{
	for (size_t i = 0; i < size; i++)
		__atomic_store_n((uint8_t *)place + i, next_random(&seed), __ATOMIC_RELAXED);
}

static inline bool has_text(const void *place, size_t size, uint32_t seed)
{
	for (size_t i = 0; i < size; i++) {
		if (__atomic_load_n((uint8_t *)place + i, __ATOMIC_RELAXED) !=
		    (uint8_t)next_random(&seed))
			return false;
	}
	return true;
}

static inline bool is_zero(const char *place, size_t size)
{
	return !*place && !memcmp(place, place + 1, size - 1);
}

/* The exit status, or minus the signal. With -1, that of any child. */
static inline int end_of(pid_t child)
{
	int status;

	while (waitpid(child, &status, 0) < 0)
		CHECK(errno == EINTR);
	return WIFEXITED(status) ? WEXITSTATUS(status) : -WTERMSIG(status);
}

static inline void fill(char *memory, int pages, uint32_t seed)
{
	for (int i = 0; i < pages; i++)
		write_text(memory + i * PAGE, PAGE, seed + i);
}

static inline bool is_filled(const char *memory, int pages, uint32_t seed)
{
	for (int i = 0; i < pages; i++) {
		if (!has_text(memory + i * PAGE, PAGE, seed + i))
			return false;
	}
	return true;
}

static inline int end_of_writing(char *place)
{
	pid_t child = fork();

	if (!child) {
		write_text(place, 1, 0);
		_exit(0);
	}
	return end_of(child);
}

#endif /* ONSOC_TEST_CHECK_H */
