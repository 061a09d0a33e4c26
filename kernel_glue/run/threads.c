// SPDX-License-Identifier: MIT
/*
 * A thread's descriptor lies beside its thread-local data, in protected memory.
 * The C library's joins wait there on a shared futex, which needs a struct page.
 */

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <stdint.h>
#include <sys/param.h>
#include <sys/rseq.h>
#include <sys/syscall.h>
#include <threads.h>
#include <time.h>
#include <unistd.h>

#include "run.h"

#define PIDFD_THREAD	O_EXCL
#define MILLISECOND	1000000ll
#define SECOND		(1000 * MILLISECOND)

/* May return early. A join is a cancellation point, so this waits in the program's C library. */
static void await_exit(pthread_t thread, int64_t timeout)
{
	struct pollfd exit = { .fd = -1, .events = POLLIN };
	clockid_t clock;

	/* A thread's CPU clock ID encodes its thread ID. */
	if (!pthread_getcpuclockid(thread, &clock))
		exit.fd = syscall(SYS_pidfd_open, ~(clock >> 3), PIDFD_THREAD);
	timeout = MIN(timeout, exit.fd < 0 ? MILLISECOND : SECOND);
	programs(ppoll)(&exit, 1, &(struct timespec){ timeout / SECOND, timeout % SECOND }, NULL);
	if (exit.fd >= 0)
		syscall(SYS_close, exit.fd);
}

static int64_t time_left(clockid_t clock, const struct timespec *deadline)
{
	struct timespec now;

	clock_gettime(clock, &now);
	if (deadline->tv_sec < now.tv_sec)
		return 0;
	return MIN(deadline->tv_sec - now.tv_sec, 2) * SECOND + deadline->tv_nsec - now.tv_nsec;
}

static bool is_valid(clockid_t clock, const struct timespec *deadline)
{
	return (clock == CLOCK_REALTIME || clock == CLOCK_MONOTONIC) &&
	       (!deadline || (deadline->tv_nsec >= 0 && deadline->tv_nsec < SECOND));
}

static int new_clockjoin(pthread_t thread, void **result, clockid_t clock,
			 const struct timespec *deadline)
{
	int error = pthread_equal(thread, pthread_self()) ? EDEADLK :
		    is_valid(clock, deadline) ? programs(pthread_tryjoin_np)(thread, result) : EINVAL;

	while (error == EBUSY) {
		int64_t timeout = deadline ? time_left(clock, deadline) : SECOND;

		if (timeout > 0)
			await_exit(thread, timeout);
		error = timeout > 0 ? programs(pthread_tryjoin_np)(thread, result) : ETIMEDOUT;
	}
	return error;
}

static int new_timedjoin(pthread_t thread, void **result, const struct timespec *deadline)
{
	return new_clockjoin(thread, result, CLOCK_REALTIME, deadline);
}

static int new_join(pthread_t thread, void **result)
{
	return new_timedjoin(thread, result, NULL);
}

static int new_thrd_join(thrd_t thread, int *result)
{
	void *value;

	if (new_join(thread, &value))
		return thrd_error;
	if (result)
		*result = (intptr_t)value;
	return thrd_success;
}

void redirect_joins(void)
{
	redirect(pthread_clockjoin_np, new_clockjoin);
	redirect(pthread_timedjoin_np, new_timedjoin);
	redirect(pthread_join, new_join);
	redirect(thrd_join, new_thrd_join);
}

/*
 * The kernel writes to a thread's rseq area after each preemption, so every
 * instruction would need one more frame. glibc registers none for a new thread
 * whose creator has none.
 */
void stop_restartable_sequences(void)
{
	if (__rseq_size)
		syscall(SYS_rseq, (char *)__builtin_thread_pointer() + __rseq_offset,
			MAX(__rseq_size, sizeof(struct rseq)), RSEQ_FLAG_UNREGISTER, RSEQ_SIG);
}
