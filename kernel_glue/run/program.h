/* SPDX-License-Identifier: MIT */
#ifndef ONSOC_RUN_PROGRAM_H
#define ONSOC_RUN_PROGRAM_H

/*
 * Returns 0 if the dynamic loader would give the program at @path run.so, and
 * otherwise minus an errno. If it could run without, that is -EPERM and *@reason says
 * why; otherwise *@reason is NULL. After the first call, it is safe after vfork().
 */
int check_program(const char *path, const char **reason);

/*
 * execveat(), after which the program starts only if the loader does give it run.so.
 * Returns -1, with errno set. *@reason is set if the kernel could not guard the call.
 */
int exec_guarded(int folder, const char *path, char *const arguments[], char *const environment[],
		 int flags, const char **reason);

#endif /* ONSOC_RUN_PROGRAM_H */
