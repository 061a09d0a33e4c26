// SPDX-License-Identifier: MIT
/* Talks to onsoc.ko. */

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "onsocctl.h"

#define DEVICE "/dev/" ONSOC_DEVICE_NAME

static void ask_module(unsigned long command, void *argument, const char *purpose)
{
	int device = open(DEVICE, O_RDONLY | O_CLOEXEC);

	if (device < 0)
		die(errno, errno == ENOENT ? "onsoc.ko is not loaded: " DEVICE : DEVICE);
	if (!ioctl(device, command, argument)) {
		close(device);
		return;
	}
	if (errno == EPERM)
		die(0, "cannot %s without CAP_SYS_ADMIN", purpose);
	if (errno == ENOKEY)
		die(0, "cannot %s: the master key is lost; run `onsocctl resume`", purpose);
	die(errno, "cannot %s", purpose);
}

struct onsoc_status module_status(void)
{
	struct onsoc_status status;

	ask_module(ONSOC_IOC_STATUS, &status, "read the status");
	return status;
}

void module_resume(void)
{
	ask_module(ONSOC_IOC_RESUME, NULL, "give every CPU the master key");
}

struct wrapped_key module_wrap(const char *key, size_t size, bool xts)
{
	struct onsoc_wrap request = {
		.key = (uintptr_t)key,
		.key_size = size,
		.flags = xts ? ONSOC_WRAP_XTS : 0,
	};
	struct wrapped_key wrapped;

	ask_module(ONSOC_IOC_WRAP, &request, "wrap the volume key");
	for (size_t i = 0; i < sizeof(request.wrapped); i++)
		sprintf(&wrapped.hex[2 * i], "%02x", request.wrapped[i]);
	return wrapped;
}
