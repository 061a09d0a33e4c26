/* SPDX-License-Identifier: MIT */
/* What the parts of onsocctl offer each other. Every error ends the program, through die(). */
#ifndef ONSOCCTL_H
#define ONSOCCTL_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/types.h>

#include <libcryptsetup.h>

#include <onsoc/ioctl.h>

#define ARRAY_SIZE(array) (sizeof(array) / sizeof(*(array)))

/* 2 is as in cryptsetup, and 126 and 127 as in a shell. */
enum {
	EXIT_OK = 0,
	EXIT_ERROR = 1,
	EXIT_BAD_PASSPHRASE = 2,
	EXIT_PLAINTEXT_LEFT = 3,
	EXIT_CANNOT_RUN = 126,
	EXIT_NOT_FOUND = 127,
};

/* process.c */

/* Keeps all memory out of swap and core dumps, and where leave() can find it. */
void protect_process(void);
/* Exits, after overwriting the process's registers and memory if it was protected. */
_Noreturn void leave(int status);
/* Prints the message, and what the errno @error means unless it is 0. */
__attribute__((noreturn, __format__(__printf__, 2, 3)))
void die(int error, const char *format, ...);
/* Prints into memory that is never freed. */
__attribute__((__format__(__printf__, 1, 2)))
char *format(const char *pattern, ...);
/* Blocks the signals that end the program, such as while a library's threads hold secrets. */
void defer_signals(bool defer);

/* passphrase.c */

struct passphrase {
	char *text;
	size_t size;
};

/* All of @key_file; without one, a line from the terminal or standard input. */
struct passphrase read_passphrase(struct crypt_device *volume, const char *key_file);
/* Safe in a signal handler. */
void restore_terminal(void);

/* module.c */

struct wrapped_key {
	char hex[2 * ONSOC_WRAPPED_KEY_SIZE + 1];
};

struct onsoc_status module_status(void);
void module_resume(void);
struct wrapped_key module_wrap(const char *key, size_t size, bool xts);
struct onsoc_pager_status module_pager_status(void);
void module_check_options(const struct onsoc_options *options);
void module_lock(void);
void module_unlock(void);

/* mapping.c */

struct mapping {
	const char *name, *uuid, *table;
	dev_t disk;
	uint64_t sectors;
	bool read_only;
};

enum mapping_state { MAPPING_ABSENT, MAPPING_LIVE, MAPPING_SUSPENDED };

enum mapping_state mapping_state(const char *name);
/* Fails, and leaves nothing behind, if another mapping holds the disk too. */
void mapping_create(const struct mapping *mapping);
void mapping_resume(const char *name, const struct wrapped_key *key);

/* volume.c, run.c and status.c: the commands */

/* Indexed by enum onsoc_integrity. */
extern const char *const integrity_names[ONSOC_INTEGRITY_TREE + 1];

struct options {
	const char *key_file;
	bool read_only, json, permissive;
	struct onsoc_options pager;
};

void open_volume(const char *device, const char *name, const struct options *options);
void close_volume(const char *name);
void resume_volume(const char *name, const struct options *options);
_Noreturn void run_program(char **command, const struct options *options);
void print_status(const struct options *options);

#endif /* ONSOCCTL_H */
