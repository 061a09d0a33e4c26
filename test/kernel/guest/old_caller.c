// SPDX-License-Identifier: MIT
/*
 * Makes every ioctl of the first release, as a program built then would.
 *
 *   old_caller wrap	prints the XTS key 0, 1, ... 63, wrapped
 *   old_caller status	prints the status
 *   old_caller pager	checks each of the pager's calls
 */

#include <assert.h>
#include <errno.h>
#include <fcntl.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <unistd.h>

#include "efe8761/ioctl.h"

static int device;

static void wrap(void)
{
	unsigned char key[64];
	struct onsoc_wrap request = { (uintptr_t)key, sizeof(key), ONSOC_WRAP_XTS, {} };

	for (size_t i = 0; i < sizeof(key); i++)
		key[i] = i;
	assert(!ioctl(device, ONSOC_IOC_RESUME));
	assert(!ioctl(device, ONSOC_IOC_WRAP, &request));
	for (size_t i = 0; i < sizeof(request.wrapped); i++)
		printf("%02x", request.wrapped[i]);
}

static void status(void)
{
	struct onsoc_status now;

	assert(!ioctl(device, ONSOC_IOC_STATUS, &now));
	printf("%s %s cpus=%u/%u keys=%u stale=%u losses=%llu\n",
	       now.store == ONSOC_STORE_SRAM ? "sram" : "registers", now.backend, now.cpus_with_key,
	       now.online_cpus, now.keys, now.stale_keys,
	       (unsigned long long)now.master_key_losses);
}

static struct onsoc_pager_status pager_status(void)
{
	struct onsoc_pager_status now;

	assert(!ioctl(device, ONSOC_IOC_PAGER_STATUS, &now));
	return now;
}

static void pager(void)
{
	const struct onsoc_options options = { .integrity = ONSOC_INTEGRITY_TAGS };
	const int access = PROT_READ | PROT_WRITE;
	const size_t size = getpagesize();
	char *mapped, *adopted = mmap(NULL, size, access, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	const struct onsoc_range range = { (uintptr_t)adopted, size };

	assert(!ioctl(device, ONSOC_IOC_CONFIGURE, &options));
	mapped = mmap(NULL, size, access, MAP_SHARED, device, 0);
	assert(mapped != MAP_FAILED && adopted != MAP_FAILED);
	sprintf(mapped, "mapped");
	sprintf(adopted, "adopted");
	assert(ioctl(device, ONSOC_IOC_PROTECTION, &range) < 0 && errno == EINVAL);
	assert(!ioctl(device, ONSOC_IOC_ADOPT, &range));
	assert(ioctl(device, ONSOC_IOC_PROTECTION, &range) == access);

	assert(!ioctl(device, ONSOC_IOC_LOCK));
	assert(pager_status().flags & ONSOC_PAGER_LOCKED);
	assert(pager_status().protected_bytes == 2 * size && !pager_status().plaintext_bytes);
	assert(!ioctl(device, ONSOC_IOC_UNLOCK));
	assert(!strcmp(mapped, "mapped") && !strcmp(adopted, "adopted"));

	assert(!ioctl(device, ONSOC_IOC_DISCARD, &range));
	assert(!*adopted);
}

int main(int argc, char **argv)
{
	device = open(ONSOC_DEVICE_PATH, O_RDWR);
	assert(argc == 2 && device >= 0);
	if (!strcmp(argv[1], "wrap"))
		wrap();
	else if (!strcmp(argv[1], "status"))
		status();
	else
		pager();
	return 0;
}
