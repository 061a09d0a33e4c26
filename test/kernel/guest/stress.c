// SPDX-License-Identifier: MIT
/*
 *   stress FRAMES EVENTS SEED
 *
 * Runs threaded, forking workers, each with checksummed memory 100 times its
 * window. It locks, unlocks and kills at random, then has the workers check it all.
 */

#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/prctl.h>

#include <onsoc/ioctl.h>

#include "check.h"

#define WORKERS	3
#define THREADS	2
#define WORDS	(PAGE / sizeof(uint32_t))

/* A thread's share. Its pages start off the boundary, so that some accesses need two frames. */
struct share {
	char *memory;
	uint32_t *sums;
	size_t pages;
	uint32_t random;
};

static bool stopping;

static uint32_t checksum(const struct share *share, size_t page)
{
	uint32_t sum = page, word;

	for (size_t i = 0; i < WORDS; i++) {
		memcpy(&word, share->memory + page * PAGE + i * sizeof(word), sizeof(word));
		sum = sum * 31 + word;
	}
	return sum;
}

static void rewrite(struct share *share, size_t page)
{
	uint32_t sum = page, word = next_random(&share->random);

	for (size_t i = 0; i < WORDS; i++) {
		word = word * 69069 + 1;
		memcpy(share->memory + page * PAGE + i * sizeof(word), &word, sizeof(word));
		sum = sum * 31 + word;
	}
	share->sums[page] = sum;
}

static void step(struct share *share)
{
	size_t page = next_random(&share->random) % share->pages;

	CHECK(checksum(share, page) == share->sums[page]);
	if (next_random(&share->random) % 2)
		rewrite(share, page);
}

/* The child changes its copy while the other thread changes the parent's. */
static void step_in_child(struct share *share)
{
	pid_t child = fork();

	for (int i = 0; !child && i < 3; i++)
		step(share);
	if (!child)
		_exit(0);
	CHECK(child > 0 && end_of(child) == 0);
}

static void *work(void *argument)
{
	struct share *share = argument;

	for (size_t page = 0; page < share->pages; page++)
		rewrite(share, page);
	while (!__atomic_load_n(&stopping, __ATOMIC_RELAXED)) {
		(next_random(&share->random) % 24 ? step : step_in_child)(share);
		CHECK(write(STDOUT_FILENO, "", 1) == 1);
	}
	for (size_t page = 0; page < share->pages; page++)
		CHECK(checksum(share, page) == share->sums[page]);
	return NULL;
}

/* Writes a byte for each step, until its input ends. */
static int be_worker(size_t frames, uint32_t seed)
{
	const size_t pages = 100 * frames / THREADS;
	pthread_t threads[THREADS];
	struct share shares[THREADS];
	char byte;

	for (int i = 0; i < THREADS; i++) {
		char *memory = mmap(NULL, (pages + 1) * PAGE, PROT_READ | PROT_WRITE,
				    MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

		shares[i] = (struct share){ memory + 2, calloc(pages, 4), pages, seed + i };
		CHECK(memory != MAP_FAILED && !pthread_create(&threads[i], NULL, work, &shares[i]));
	}
	CHECK(read(STDIN_FILENO, &byte, 1) == 0);
	__atomic_store_n(&stopping, true, __ATOMIC_RELAXED);
	for (int i = 0; i < THREADS; i++)
		CHECK(!pthread_join(threads[i], NULL));
	return 0;
}

struct worker {
	pid_t id;
	int input, output;
	bool is_filled;
};

static struct worker start_worker(char *frames, uint32_t seed)
{
	int input[2], output[2];
	char text[16];
	pid_t id;

	CHECK(!pipe2(input, O_CLOEXEC) && !pipe2(output, O_CLOEXEC));
	sprintf(text, "%u", seed);
	id = fork();
	if (!id) {
		dup2(input[0], STDIN_FILENO);
		dup2(output[1], STDOUT_FILENO);
		setpgid(0, 0);
		execlp("onsocctl", "onsocctl", "run", "--frames", frames, "--", "stress", frames,
		       "work", text, NULL);
		err(1, "onsocctl");
	}
	setpgid(id, id);
	close(input[0]);
	close(output[1]);
	return (struct worker){ id, input[1], output[0], false };
}

/* Returns once the worker has ended a step after this call. */
static void await_step(struct worker *worker)
{
	static char steps[1 << 16];

	if (worker->is_filled)
		CHECK(read(worker->output, steps, sizeof(steps)) > 0);
	CHECK(read(worker->output, steps, sizeof(steps)) > 0);
	worker->is_filled = true;
}

static void kill_worker(struct worker *worker)
{
	CHECK(!kill(-worker->id, SIGKILL) && end_of(worker->id) == -SIGKILL);
	close(worker->input);
	close(worker->output);
}

static void finish_worker(struct worker *worker)
{
	char steps[256];

	close(worker->input);
	while (read(worker->output, steps, sizeof(steps)) > 0)
		continue;
	CHECK(end_of(worker->id) == 0);
}

static int supervise(char *frames, int events, uint32_t random)
{
	int device = open(ONSOC_DEVICE_PATH, O_RDONLY), locks = 0, kills = 0;
	struct onsoc_pager_status status;
	struct worker workers[WORKERS];
	bool locked = false;

	CHECK(!prctl(PR_SET_CHILD_SUBREAPER, 1));
	for (int i = 0; i < WORKERS; i++)
		workers[i] = start_worker(frames, next_random(&random));
	for (int i = 0; i < WORKERS; i++)
		await_step(&workers[i]);

	for (int event = 0; event < events; event++) {
		usleep(next_random(&random) % 100000);
		/* The first is spared, so that one has been through it all. */
		if (event % 3 == 2) {
			struct worker *worker = &workers[1 + next_random(&random) % (WORKERS - 1)];

			kill_worker(worker);
			*worker = start_worker(frames, next_random(&random));
			kills++;
			continue;
		}
		locked = !locked;
		locks += locked;
		CHECK(!ioctl(device, locked ? ONSOC_IOC_LOCK : ONSOC_IOC_UNLOCK));
		CHECK(!ioctl(device, ONSOC_IOC_PAGER_STATUS, &status));
		CHECK(!locked || !status.plaintext_bytes);
		if (!locked || status.frames)
			await_step(&workers[0]);
	}

	CHECK(!ioctl(device, ONSOC_IOC_UNLOCK));
	for (int i = 0; i < WORKERS; i++)
		finish_worker(&workers[i]);
	while (wait(NULL) > 0)
		continue;
	return printf("%d locks, %d kills\n", locks, kills) < 0;
}

int main(int argc, char **argv)
{
	CHECK(argc == 4);
	if (!strcmp(argv[2], "work"))
		return be_worker(atoi(argv[1]), strtoul(argv[3], NULL, 10));
	return supervise(argv[1], atoi(argv[2]), strtoul(argv[3], NULL, 10));
}
