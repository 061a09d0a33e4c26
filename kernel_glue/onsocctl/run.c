// SPDX-License-Identifier: MIT
/* run: starts a program with run.so, which does the rest. */

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "../run/program.h"
#include "../run/settings.h"
#include "onsocctl.h"

#define DEFAULT_PATH "/bin:/usr/bin"

static char *find_library(void)
{
	char *self = realpath("/proc/self/exe", NULL), *expected, *library;

	if (!self)
		die(errno, "cannot find run.so without /proc");
	*strrchr(self, '/') = '\0';
	expected = format("%s/../lib/onsoc/run.so", self);
	library = realpath(expected, NULL);
	if (!library || access(library, R_OK))
		die(errno, "%s", expected);
	if (strpbrk(library, ":$"))
		die(0, "the dynamic loader cannot take a path with ':' or '$': %s", library);
	return library;
}

static void set_environment(const struct options *options)
{
	const char *library = find_library(), *others = getenv(AUDIT_VARIABLE);
	const struct onsoc_options *pager = &options->pager;

	if (others && lists_library(others, library))
		library = others;
	else if (others && *others)
		library = format("%s:%s", library, others);
	if (setenv(AUDIT_VARIABLE, library, true) ||
	    setenv(SETTINGS_VARIABLE, format(SETTINGS_FORMAT, pager->flags, pager->integrity,
					     pager->frames, options->permissive), true))
		die(errno, "cannot set the environment");
}

/* Searches PATH as a shell does: the first executable file, or else the first that exists. */
static const char *search_path(const char *name)
{
	char *folders = format("%s", getenv("PATH") ?: DEFAULT_PATH);
	const char *folder, *reason, *existing = NULL;

	while ((folder = strsep(&folders, ":"))) {
		const char *path = format("%s/%s", *folder ? folder : ".", name);

		if (access(path, F_OK))
			continue;
		if (check_program(path, &reason) != -EACCES)
			return path;
		existing = existing ?: path;
	}
	return existing;
}

static _Noreturn void refuse(const char *name, const char *reason, int error)
{
	if (reason)
		fprintf(stderr, "onsocctl: cannot protect %s: %s\n", name, reason);
	else
		fprintf(stderr, "onsocctl: cannot run %s: %s\n", name, strerror(error));
	leave(error == ENOENT ? EXIT_NOT_FOUND : EXIT_CANNOT_RUN);
}

static void mention_shortfalls(const struct onsoc_pager_status *status)
{
	if (!status->frames && sram_nodes())
		refer_to_doctor("the pager has none of this machine's SRAM");
	if (!(status->flags & ONSOC_PAGER_LOCKED) && has_logind() && !lockd_is_running())
		refer_to_doctor("nothing locks protected memory with the screen");
}

void run_program(char **command, const struct options *options)
{
	const char *path = strchr(*command, '/') ? *command : search_path(*command);
	const struct onsoc_pager_status status = module_pager_status();
	const char *reason = NULL;
	int error = path ? -check_program(path, &reason) : ENOENT;

	module_check_options(&options->pager);
	if (error)
		refuse(path ?: *command, reason, error);
	if ((status.flags & ONSOC_PAGER_LOCKED) && !status.frames)
		fprintf(stderr, "onsocctl: with no SRAM, %s waits for `onsocctl unlock`\n", *command);
	/* Otherwise standard error is the program's, and may be parsed. */
	if (isatty(STDERR_FILENO))
		mention_shortfalls(&status);
	set_environment(options);
	exec_guarded(AT_FDCWD, path, command, environ, 0, &reason);
	refuse(path, reason, errno);
}
