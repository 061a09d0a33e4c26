// SPDX-License-Identifier: MIT
/* Talks to the pager. */

#include <errno.h>
#include <fcntl.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "run.h"

/*
 * The device is opened for each use, as programs close descriptors that they do
 * not know. Unlike open() and close(), syscall() is not a cancellation point.
 */
int open_device(void)
{
	return syscall(SYS_openat, AT_FDCWD, ONSOC_DEVICE_PATH, O_RDWR | O_CLOEXEC | O_LARGEFILE);
}

void close_device(int device)
{
	int error = errno;

	syscall(SYS_close, device);
	errno = error;
}

int ask_pager(unsigned long command, void *argument, const struct onsoc_options *options)
{
	int device = open_device();
	int result;

	if (device < 0)
		return -1;
	result = options ? ioctl(device, ONSOC_IOC_CONFIGURE, options) : 0;
	result = result ?: ioctl(device, command, argument);
	close_device(device);
	return result;
}
