// SPDX-License-Identifier: MIT
/* The program's copy of the C library. It is the same file as ours, at another address. */

#include <dlfcn.h>
#include <errno.h>
#include <stdint.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "elf_types.h"
#include "jump.h"
#include "run.h"

/* From our copy to the program's. */
static uintptr_t distance;

void find_programs_libc(const struct link_map *libc)
{
	struct stat64 ours, theirs;
	struct link_map *own;
	Dl_info info;

	if (!dladdr1(__errno_location, &info, (void **)&own, RTLD_DL_LINKMAP) ||
	    stat64(own->l_name, &ours) || stat64(libc->l_name, &theirs) ||
	    ours.st_dev != theirs.st_dev || ours.st_ino != theirs.st_ino)
		give_up("it has a C library of its own", 0);
	distance = libc->l_addr - own->l_addr;
}

void *in_programs_libc(const void *own)
{
	return (void *)((uintptr_t)own + distance);
}

long with_errno(long result)
{
	if (result == -1)
		*programs(__errno_location)() = errno;
	return result;
}

void redirect(const void *own, const void *replacement)
{
	const struct jump jump = make_jump(in_programs_libc(own), replacement);
	char *page = jump.place - (uintptr_t)jump.place % getpagesize();
	size_t span = jump.place + jump.size - page;
	const Elf_Sym *symbol;
	Dl_info info;

	if (!dladdr1(own, &info, (void **)&symbol, RTLD_DL_SYMENT) || !symbol ||
	    symbol->st_size < jump.size)
		give_up("a function of the C library is too short for a jump", 0);
	if (mprotect(page, span, PROT_READ | PROT_WRITE))
		give_up("the C library cannot be changed", errno);
	memcpy(jump.place, jump.code, jump.size);
	if (mprotect(page, span, PROT_READ | PROT_EXEC))
		give_up("the C library cannot be changed", errno);
	__builtin___clear_cache(jump.place, jump.place + jump.size);
}
