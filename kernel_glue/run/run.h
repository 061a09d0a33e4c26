/* SPDX-License-Identifier: MIT */
/*
 * run.so keeps all of a program's private memory in the pager.
 *
 * It is an audit library of the dynamic loader, so it runs before any of the
 * program's code, and has a copy of the C library to itself. In the program's
 * copy it overwrites a few functions with jumps to its own. Interposing on their
 * names would miss the calls that matter most: those within the C library.
 */
#ifndef ONSOC_RUN_RUN_H
#define ONSOC_RUN_RUN_H

#include <link.h>
#include <stdbool.h>

#include <onsoc/ioctl.h>

/* audit.c */

/* Ends the program before it can go on unprotected. */
_Noreturn void give_up(const char *what, int error);
/* Writes "onsoc: ", these words and a newline. Safe after vfork(). */
void complain(const char *const words[]);

/* libc.c */

/* The C library's record of the break. */
extern void *__curbrk;

void find_programs_libc(const struct link_map *libc);
/* Where the program's C library has what ours has at @own. */
void *in_programs_libc(const void *own);
#define programs(name) ((typeof(&name))in_programs_libc(&name))
/* Makes the program's copy of the function @own jump to @replacement. */
void redirect(const void *own, const void *replacement);
/* Returns @result, after giving our errno to the program if it is -1. */
long with_errno(long result);

/* device.c */

#define RANGE(start, size) (&(struct onsoc_range){ (uintptr_t)(start), size })

int open_device(void);
/* Keeps errno. */
void close_device(int device);
/* One ioctl, with the process's default options if @options is NULL. Sets errno. */
int ask_pager(unsigned long command, void *argument, const struct onsoc_options *options);

/* advice.c */

int new_madvise(void *address, size_t size, int advice);

/* memory.c */

/* With the process's default options if @options is NULL. Sets errno. */
int adopt(uintptr_t start, uintptr_t size, const struct onsoc_options *options);
void redirect_memory(void);

/* exec.c */

void redirect_exec(const char *settings, bool permissive);

/* threads.c */

void redirect_joins(void);
void stop_restartable_sequences(void);

#endif /* ONSOC_RUN_RUN_H */
