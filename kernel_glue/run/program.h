/* SPDX-License-Identifier: MIT */
#ifndef ONSOC_RUN_PROGRAM_H
#define ONSOC_RUN_PROGRAM_H

/*
 * Returns 0 if the dynamic loader would give the program at @path run.so, and
 * otherwise minus an errno. If it could run without, that is -EPERM and *@reason says
 * why; otherwise *@reason is NULL. After the first call, it is safe after vfork().
 */
int check_program(const char *path, const char **reason);

#endif /* ONSOC_RUN_PROGRAM_H */
