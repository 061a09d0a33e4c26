// SPDX-License-Identifier: MIT
/* <onsoc/memory.h> */

#include <errno.h>
#include <fcntl.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <onsoc/memory.h>

static void *map(size_t size, const struct onsoc_options *options)
{
	int device = open(ONSOC_DEVICE_PATH, O_RDWR | O_CLOEXEC);
	void *memory = MAP_FAILED;
	int error;

	if (device < 0)
		return NULL;
	if (!ioctl(device, ONSOC_IOC_CONFIGURE, options))
		memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, device, 0);
	error = errno;
	close(device);
	errno = error;
	return memory == MAP_FAILED ? NULL : memory;
}

void *onsoc_memory_alloc(size_t size, const struct onsoc_options *options)
{
	struct onsoc_options populated = options ? *options : (struct onsoc_options){};

	populated.flags |= ONSOC_OPTION_POPULATE;
	return map(size, &populated);
}

void *onsoc_memory_pin(size_t size)
{
	return map(size, &(struct onsoc_options){ .flags = ONSOC_OPTION_PIN });
}

int onsoc_memory_free(void *memory, size_t size)
{
	return memory ? munmap(memory, size) : 0;
}
