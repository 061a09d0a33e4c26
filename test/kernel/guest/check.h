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
#include <sys/wait.h>
#include <unistd.h>

#define PAGE 4096ul
#define ARRAY_SIZE(array) (sizeof(array) / sizeof(*(array)))

static inline void check(bool holds, const char *condition, int line)
{
	if (!holds)
		errx(1, "line %d: not so that %s (errno: %s)", line, condition, strerror(errno));
}

#define CHECK(condition) check(condition, #condition, __LINE__)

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

/* The exit status, or minus the signal. */
static inline int end_of(pid_t child)
{
	int status;

	while (waitpid(child, &status, 0) != child)
		CHECK(errno == EINTR);
	return WIFEXITED(status) ? WEXITSTATUS(status) : -WTERMSIG(status);
}

#endif /* ONSOC_TEST_CHECK_H */
