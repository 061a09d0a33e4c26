// SPDX-License-Identifier: MIT
/*
 * Seals the master key under a fixed sealing key, which spares a test the key derivation.
 *
 *   seal_step prepare | arm | seal | unseal
 *   seal_step fork	all of that but arming, with a fork of protected memory while sealed
 */

#include <fcntl.h>
#include <sys/ioctl.h>

#include <onsoc/memory.h>

#include "check.h"

static void step(unsigned long command)
{
	static const uint64_t key[] = { 1, 2, 3, 4 };
	struct onsoc_seal request = { .key = (uintptr_t)key };

	CHECK(!ioctl(open(ONSOC_DEVICE_PATH, O_RDONLY), command, &request));
}

static void fork_while_sealed(void)
{
	char *memory = onsoc_memory_alloc(2 * PAGE, NULL);
	pid_t unsealer;
	int sealed[2];
	char byte;

	fill(memory, 2, 1);
	step(ONSOC_IOC_PREPARE_SEAL);
	CHECK(!pipe(sealed));
	unsealer = fork();
	if (!unsealer) {
		CHECK(read(sealed[0], &byte, 1) == 1 && !usleep(300000));
		step(ONSOC_IOC_UNSEAL);
		_exit(0);
	}
	step(ONSOC_IOC_SEAL);
	CHECK(write(sealed[1], "", 1) == 1);
	IN_CHILD(is_filled(memory, 2, 1));
	CHECK(is_filled(memory, 2, 1) && end_of(unsealer) == 0);
}

int main(int argc, char **argv)
{
	CHECK(argc == 2);
	if (!strcmp(argv[1], "prepare"))
		step(ONSOC_IOC_PREPARE_SEAL);
	else if (!strcmp(argv[1], "arm"))
		step(ONSOC_IOC_ARM_SEAL);
	else if (!strcmp(argv[1], "seal"))
		step(ONSOC_IOC_SEAL);
	else if (!strcmp(argv[1], "unseal"))
		step(ONSOC_IOC_UNSEAL);
	else if (!strcmp(argv[1], "fork"))
		fork_while_sealed();
	else
		errx(2, "wrong usage");
	return 0;
}
