// SPDX-License-Identifier: MIT
/* Makes the sealing ioctls, rightly and wrongly, and prints how each ends. */

#include <errno.h>
#include <fcntl.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <sys/ioctl.h>

#include <onsoc/ioctl.h>

static void try(const char *name, unsigned long command, uint64_t key)
{
	struct onsoc_seal request = { .key = key };
	int result = ioctl(open(ONSOC_DEVICE_PATH, O_RDONLY), command, &request);

	printf("%s %s\n", name, result ? strerrorname_np(errno) : "ok");
}

int main(void)
{
	static const uint64_t keys[] = { 1, 2, 3, 4, 5 };
	const uintptr_t right = (uintptr_t)keys, wrong = (uintptr_t)(keys + 1);

	try("label-unprepared", ONSOC_IOC_SEAL_LABEL, 0);
	try("seal-unprepared", ONSOC_IOC_SEAL, 0);
	try("arm-unprepared", ONSOC_IOC_ARM_SEAL, 0);
	try("unseal-unprepared", ONSOC_IOC_UNSEAL, right);
	try("prepare-null", ONSOC_IOC_PREPARE_SEAL, 0);
	try("prepare-in-kernel", ONSOC_IOC_PREPARE_SEAL, -4096ul);
	try("prepare-unaligned", ONSOC_IOC_PREPARE_SEAL, right + 1);
	try("prepare-first", ONSOC_IOC_PREPARE_SEAL, wrong);
	try("prepare-again", ONSOC_IOC_PREPARE_SEAL, right);
	try("seal", ONSOC_IOC_SEAL, 0);
	try("seal-again", ONSOC_IOC_SEAL, 0);
	try("prepare-sealed", ONSOC_IOC_PREPARE_SEAL, wrong);
	try("resume-sealed", ONSOC_IOC_RESUME, 0);
	try("unseal-wrong", ONSOC_IOC_UNSEAL, wrong);
	try("unseal", ONSOC_IOC_UNSEAL, right);
	try("disarm", ONSOC_IOC_DISARM_SEAL, 0);
	try("forget", ONSOC_IOC_FORGET_SEAL, 0);
	return 0;
}
