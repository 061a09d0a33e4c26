// SPDX-License-Identifier: MIT
/* Runs confined code on libonsoc_onchip.a's stacks: in threads, under signals, and in a child. */

#include <pthread.h>
#include <signal.h>
#include <sys/time.h>

#include "../check.h"
#include "mix.h"

static void *compare_results(void *unused)
{
	for (unsigned int key = 0; key < 300; key++)
		CHECK(confined_mix(&key, key + 1) == mix(key, key + 1));
	return unused;
}

static void mix_in_handler(int signal)
{
	unsigned int key = signal;

	CHECK(confined_mix(&key, 5) == mix(key, 5));
}

int main(void)
{
	const struct itimerval often = { { .tv_usec = 5000 }, { .tv_usec = 5000 } };
	pthread_t threads[4];
	pid_t child;

	compare_results(NULL);
	signal(SIGALRM, mix_in_handler);
	CHECK(!setitimer(ITIMER_REAL, &often, NULL));
	for (size_t i = 0; i < ARRAY_SIZE(threads); i++)
		CHECK(!pthread_create(&threads[i], NULL, compare_results, NULL));
	for (size_t i = 0; i < ARRAY_SIZE(threads); i++)
		CHECK(!pthread_join(threads[i], NULL));
	child = fork();
	if (!child)
		return !!compare_results(NULL);
	return end_of(child);
}
