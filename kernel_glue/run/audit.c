// SPDX-License-Identifier: MIT
/* What the dynamic loader calls. */

#include <errno.h>
#include <gnu/lib-names.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/uio.h>
#include <unistd.h>

#include "elf_types.h"
#include "run.h"
#include "settings.h"

#define EXPORTED __attribute__((__visibility__("default")))
#define UNUSED __attribute__((__unused__))

/* A shell's status for a program that it cannot run. */
#define EXIT_REFUSED 126

static const struct link_map *programs_libc;
static bool started;

void complain(const char *const words[])
{
	struct iovec parts[8] = { { "onsoc: ", strlen("onsoc: ") } };
	int count = 1;

	for (; *words; words++)
		parts[count++] = (struct iovec){ (void *)*words, strlen(*words) };
	parts[count++] = (struct iovec){ "\n", 1 };
	while (writev(STDERR_FILENO, parts, count) < 0 && errno == EINTR)
		continue;
}

void give_up(const char *what, int error)
{
	complain((const char *[]){ "cannot protect ", program_invocation_name, ": ", what,
				   error ? ": " : NULL, strerrordesc_np(error), NULL });
	_exit(EXIT_REFUSED);
}

static void adopt_or_give_up(uintptr_t start, uintptr_t size, const struct onsoc_options *options)
{
	if (!adopt(start, size, options))
		return;
	if (errno == ENOEXEC)
		give_up("its stack or data is executable", 0);
	give_up(ONSOC_DEVICE_PATH, errno);
}

/* See ONSOC_IOC_GUARD_EXEC. The discarded pages are read from the program's file again. */
static void remove_exit_stub(void)
{
	uintptr_t entry = getauxval(AT_ENTRY), lead = entry % getpagesize();

	if (madvise((void *)(entry - lead), lead + ONSOC_EXIT_STUB_SIZE, MADV_DONTNEED))
		give_up("its entry point cannot be restored", errno);
}

static void start(void)
{
	const char *settings = getenv(SETTINGS_VARIABLE);
	struct onsoc_options options = {};
	unsigned int permissive;

	if (!settings || sscanf(settings, SETTINGS_FORMAT, &options.flags, &options.integrity,
				&options.frames, &permissive) != 4)
		give_up(SETTINGS_VARIABLE " is not as `onsocctl run` sets it", 0);
	if (!programs_libc)
		give_up("it does not use " LIBC_SO, 0);

	find_programs_libc(programs_libc);
	redirect_memory();
	redirect_exec(settings, permissive);
	redirect_joins();
	stop_restartable_sequences();
	options.flags |= ONSOC_OPTION_PROCESS;
	adopt_or_give_up(0, UINTPTR_MAX, &options);
}

/* The loader maps a library by system calls of its own. None of its code has run yet. */
static void adopt_library(const struct link_map *library)
{
	const Elf_Ehdr *header = (void *)library->l_addr;
	const Elf_Phdr *segments;

	if (!header || memcmp(header->e_ident, ELFMAG, SELFMAG))
		give_up("it loads a library that is linked for a fixed address", 0);
	segments = (void *)(library->l_addr + header->e_phoff);
	for (int i = 0; i < header->e_phnum; i++) {
		uintptr_t start = library->l_addr + segments[i].p_vaddr;
		uintptr_t lead = start % getpagesize();

		if (segments[i].p_type == PT_LOAD && (segments[i].p_flags & PF_W))
			adopt_or_give_up(start - lead, lead + segments[i].p_memsz, NULL);
	}
}

EXPORTED unsigned int la_version(unsigned int version)
{
	/* The loader ignores an audit library that returns a later version than its own. */
	return MIN(version, LAV_CURRENT);
}

EXPORTED unsigned int la_objopen(struct link_map *library, Lmid_t namespace,
				 uintptr_t *cookie UNUSED)
{
	bool is_libc = !strcmp(basename(library->l_name), LIBC_SO);

	if (!started && is_libc && namespace == LM_ID_BASE)
		programs_libc = library;
	else if (started && is_libc)
		give_up("it loads a second C library", 0);
	else if (started)
		adopt_library(library);
	return 0;
}

/*
 * The loader reports LA_ACT_ADD before it relocates the program, and LA_ACT_CONSISTENT
 * after that but before any constructor.
 */
EXPORTED void la_activity(uintptr_t *cookie UNUSED, unsigned int activity)
{
	if (activity == LA_ACT_ADD && !started)
		remove_exit_stub();
	if (activity == LA_ACT_CONSISTENT && !started) {
		started = true;
		start();
	}
}
