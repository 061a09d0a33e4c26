// SPDX-License-Identifier: MIT
/* Talks to onsoc.ko, and looks in /proc for whom its lock would stop. */

#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <onsoc/ioctl.h>

#include "memory.h"

static int ask_module(unsigned long command, void *argument)
{
	int device = open(ONSOC_DEVICE_PATH, O_RDONLY | O_CLOEXEC);
	int error;

	if (device < 0)
		return errno;
	error = ioctl(device, command, argument) ? errno : 0;
	close(device);
	return error;
}

static struct onsoc_pager_status pager_status(void)
{
	struct onsoc_pager_status status = {};

	ask_module(ONSOC_IOC_PAGER_STATUS, &status);
	return status;
}

bool memory_is_locked(void)
{
	return pager_status().flags & ONSOC_PAGER_LOCKED;
}

bool memory_runs_locked(void)
{
	return pager_status().frames;
}

static bool has_open(const char *process, const char *prefix)
{
	char path[PATH_MAX];
	bool found = false;
	glob_t files = {};

	snprintf(path, sizeof(path), "%s/fd/*", process);
	glob(path, GLOB_NOSORT, NULL, &files);
	for (size_t i = 0; !found && i < files.gl_pathc; i++) {
		ssize_t size = readlink(files.gl_pathv[i], path, strlen(prefix));

		found = size == (ssize_t)strlen(prefix) && !memcmp(path, prefix, size);
	}
	globfree(&files);
	return found;
}

static bool is_protected(const char *process)
{
	char path[PATH_MAX], *line = NULL;
	bool found = false;
	size_t size;
	FILE *maps;

	snprintf(path, sizeof(path), "%s/maps", process);
	maps = fopen(path, "re");
	if (!maps)
		return false;
	while (!found && getline(&line, &size, maps) > 0)
		found = !strcmp(strchrnul(line, '/'), ONSOC_DEVICE_PATH "\n");
	free(line);
	fclose(maps);
	return found;
}

/* logind does not say who controls a session. A display server holds both keyboard and screen. */
bool memory_holds_display_server(void)
{
	glob_t processes = {};
	bool found = false;

	if (pager_status().processes)
		glob("/proc/[0-9]*", GLOB_NOSORT, NULL, &processes);
	for (size_t i = 0; !found && i < processes.gl_pathc; i++) {
		const char *process = processes.gl_pathv[i];

		found = has_open(process, "/dev/input/event") && has_open(process, "/dev/dri/card") &&
			is_protected(process);
	}
	globfree(&processes);
	return found;
}

int memory_lock(void)
{
	struct onsoc_lock_result left;
	int error = ask_module(ONSOC_IOC_LOCK_AND_COUNT, &left);

	if (!error && (left.stray_bytes || left.busy_processes))
		warnx("protected programs have %llu KiB in the clear, and %u were too busy to count",
		      (unsigned long long)left.stray_bytes >> 10, left.busy_processes);
	return error;
}

int memory_unlock(void)
{
	struct onsoc_status status = {};
	int error = ask_module(ONSOC_IOC_STATUS, &status);

	/* Without the module nothing is locked. Without the master key no page could be opened. */
	if (error)
		return error == ENOENT ? 0 : error;
	return status.cpus_with_key ? ask_module(ONSOC_IOC_UNLOCK, NULL) : ENOKEY;
}
