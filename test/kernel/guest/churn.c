// SPDX-License-Identifier: MIT
/*
 * Checked I/O on the start of a block device. Each round writes a pattern of its
 * own, and reads it back.
 *
 *   churn run DEVICE STATE	until the file STATE.stop exists. STATE grows by a
 *				byte for each round; prints the last round.
 *   churn fill DEVICE ROUND
 *   churn check DEVICE ROUND
 */

#include <err.h>
#include <fcntl.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define CHUNK 8192
#define CHUNKS 2

static _Alignas(4096) uint32_t expected[CHUNK / 4], found[CHUNK / 4];

static void make_pattern(unsigned int chunk, unsigned int round)
{
	for (uint32_t i = 0; i < CHUNK / 4; i++)
		expected[i] = (i + 1) * 2654435761u ^ (round << 8 | chunk);
}

static void fill(int device, unsigned int round)
{
	for (unsigned int chunk = 0; chunk < CHUNKS; chunk++) {
		make_pattern(chunk, round);
		if (pwrite(device, expected, CHUNK, chunk * CHUNK) != CHUNK)
			err(1, "round %u: writing chunk %u", round, chunk);
	}
}

static void check(int device, unsigned int round)
{
	for (unsigned int chunk = 0; chunk < CHUNKS; chunk++) {
		make_pattern(chunk, round);
		if (pread(device, found, CHUNK, chunk * CHUNK) != CHUNK)
			err(1, "round %u: reading chunk %u", round, chunk);
		if (memcmp(found, expected, CHUNK))
			errx(1, "round %u: chunk %u is corrupt", round, chunk);
	}
}

static void run(int device, const char *state)
{
	int progress = open(state, O_WRONLY | O_CREAT | O_APPEND, 0644);
	unsigned int round = 0;
	char stop[256];

	snprintf(stop, sizeof(stop), "%s.stop", state);
	do {
		fill(device, ++round);
		check(device, round);
		if (write(progress, ".", 1) != 1)
			err(1, "%s", state);
		/* Emulated CPUs are slow, and the test's own commands need some of their time. */
		usleep(50000);
	} while (access(stop, F_OK));
	printf("%u\n", round);
}

int main(int argc, char **argv)
{
	int device;

	if (argc != 4)
		errx(2, "usage: churn run|fill|check DEVICE STATE|ROUND");
	device = open(argv[2], (strcmp(argv[1], "check") ? O_RDWR : O_RDONLY) | O_DIRECT);
	if (device < 0)
		err(1, "%s", argv[2]);

	if (!strcmp(argv[1], "run"))
		run(device, argv[3]);
	else if (!strcmp(argv[1], "fill"))
		fill(device, atoi(argv[3]));
	else
		check(device, atoi(argv[3]));
	return 0;
}
