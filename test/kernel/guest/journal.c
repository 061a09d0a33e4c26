// SPDX-License-Identifier: MIT
/*
 *   journal DEVICE LIFE synced|cached
 *
 * Fills the device with records that repeat LIFE and their index, and prints a dot for each:
 * once it is synced, or as soon as it is in the page cache.
 */

#include <fcntl.h>

#include "check.h"

#define WORDS	(4096 / sizeof(uint32_t))

int main(int argc, char **argv)
{
	uint32_t record[WORDS];
	int device;

	CHECK(argc == 4);
	device = open(argv[1], O_WRONLY);
	for (uint32_t index = 0;; index++) {
		for (size_t i = 0; i < WORDS; i++)
			record[i] = i % 2 ? index : strtoul(argv[2], NULL, 10);
		CHECK(write(device, record, sizeof(record)) == sizeof(record));
		CHECK(strcmp(argv[3], "synced") || !fsync(device));
		CHECK(write(STDOUT_FILENO, ".", 1) == 1);
		/* The disk then lasts for over a minute. */
		usleep(10000);
	}
}
