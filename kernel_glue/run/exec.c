// SPDX-License-Identifier: MIT
/*
 * Replaces the functions that start a program, so that it is protected too,
 * whatever environment it is given. They run after vfork(), so they use no heap.
 */

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "program.h"
#include "run.h"
#include "settings.h"

#define AUDIT_PREFIX	AUDIT_VARIABLE "="
#define SETTINGS_PREFIX	SETTINGS_VARIABLE "="

static char audit_entry[sizeof(AUDIT_PREFIX) + PATH_MAX];
static char settings_entry[sizeof(SETTINGS_PREFIX) + 64];
static const char *library;
static bool is_permissive;

static bool starts_with(const char *text, const char *prefix)
{
	return !strncmp(text, prefix, strlen(prefix));
}

static size_t count_entries(char *const environment[])
{
	size_t count = 0;

	while (environment && environment[count])
		count++;
	return count;
}

/* The loader reads every LD_AUDIT entry in the environment, so the program's own may stay. */
static void exec_protected(int folder, const char *path, char *const arguments[],
			   char *const environment[], int flags, const char **reason)
{
	size_t count = count_entries(environment);
	bool has_audit = false, has_settings = false;
	char *entries[count + 3];

	for (size_t i = 0; i < count; i++) {
		entries[i] = environment[i];
		has_audit |= starts_with(entries[i], AUDIT_PREFIX) &&
			     lists_library(entries[i] + strlen(AUDIT_PREFIX), library);
		has_settings |= starts_with(entries[i], SETTINGS_PREFIX);
	}
	if (!has_audit)
		entries[count++] = audit_entry;
	if (!has_settings)
		entries[count++] = settings_entry;
	entries[count] = NULL;
	if (is_permissive)
		execveat(folder, path, arguments, entries, flags);
	else
		exec_guarded(folder, path, arguments, entries, flags, reason);
}

static int new_execveat(int folder, const char *path, char *const arguments[],
			char *const environment[], int flags)
{
	char whole_path[PATH_MAX + 32];
	const char *reason, *name = path;
	int error;

	if (folder != AT_FDCWD && *path != '/') {
		snprintf(whole_path, sizeof(whole_path), "/proc/self/fd/%d%s%s", folder,
			 *path ? "/" : "", path);
		name = whole_path;
	}
	error = -check_program(name, &reason);
	if (!error && access(library, R_OK)) {
		reason = "run.so is out of its reach";
		error = EPERM;
	}

	if (error && is_permissive)
		return with_errno(execveat(folder, path, arguments, environment, flags));
	if (!error) {
		exec_protected(folder, path, arguments, environment, flags, &reason);
		error = reason ? EPERM : errno;
	}
	if (reason)
		complain((const char *[]){ "cannot protect ", name, ": ", reason, NULL });
	errno = error;
	return with_errno(-1);
}

static int new_execve(const char *path, char *const arguments[], char *const environment[])
{
	return new_execveat(AT_FDCWD, path, arguments, environment, 0);
}

static int new_fexecve(int file, char *const arguments[], char *const environment[])
{
	return new_execveat(file, "", arguments, environment, AT_EMPTY_PATH);
}

void redirect_exec(const char *settings, bool permissive)
{
	const char *reason;
	Dl_info info;

	if (!dladdr(redirect_exec, &info) || *info.dli_fname != '/')
		give_up(AUDIT_VARIABLE " must name run.so by its whole path", 0);
	library = info.dli_fname;
	is_permissive = permissive;
	snprintf(audit_entry, sizeof(audit_entry), AUDIT_PREFIX "%s", library);
	snprintf(settings_entry, sizeof(settings_entry), SETTINGS_PREFIX "%s", settings);
	check_program("", &reason); /* Its first call is not safe after vfork(). */

	redirect(execve, new_execve);
	redirect(execveat, new_execveat);
	redirect(fexecve, new_fexecve);
}
