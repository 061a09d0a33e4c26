// SPDX-License-Identifier: MIT
/* Refuses the programs that would run in the clear, and starts the others. */

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdbool.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

#include <onsoc/ioctl.h>

#include "elf_types.h"
#include "program.h"

/* The kernel's limits on a #! line, and on nested interpreters. */
#define SCRIPT_LINE_SIZE	256
#define MOST_INTERPRETERS	5

/* Only its address is wanted: every architecture's loader defines it. */
void *__tls_get_addr(void *index);

struct loader {
	const Elf_Ehdr *header;
	struct stat64 file;
};

static const struct loader *own_loader(void)
{
	static struct loader loader;
	Dl_info info;

	if (!loader.header && dladdr(__tls_get_addr, &info) && !stat64(info.dli_fname, &loader.file))
		loader.header = info.dli_fbase;
	return loader.header ? &loader : NULL;
}

static bool is_own_loader(int file, const Elf_Phdr *segment)
{
	const struct stat64 *own = &own_loader()->file;
	char path[PATH_MAX] = "";
	struct stat64 its;

	return pread64(file, path, sizeof(path) - 1, segment->p_offset) > 0 && !stat64(path, &its) &&
	       its.st_dev == own->st_dev && its.st_ino == own->st_ino;
}

static const char *elf_refusal(int file)
{
	Elf_Ehdr header;
	Elf_Phdr segment;

	if (pread64(file, &header, sizeof(header), 0) != sizeof(header) ||
	    header.e_ident[EI_CLASS] != own_loader()->header->e_ident[EI_CLASS] ||
	    header.e_machine != own_loader()->header->e_machine)
		return "it is for another architecture";

	for (int i = 0; i < header.e_phnum; i++) {
		if (pread64(file, &segment, sizeof(segment), header.e_phoff + i * sizeof(segment)) !=
		    sizeof(segment))
			return "it is cut short";
		if (segment.p_type == PT_INTERP)
			return is_own_loader(file, &segment) ? NULL :
			       "it does not use this system's dynamic loader";
	}
	return "it is statically linked";
}

/* The loader ignores LD_AUDIT in a program that gains privileges. */
static const char *privilege_refusal(int file, const struct stat64 *status)
{
	if (status->st_mode & S_ISUID)
		return "it is setuid";
	if (status->st_mode & S_ISGID)
		return "it is setgid";
	if (fgetxattr(file, "security.capability", NULL, 0) >= 0)
		return "it has file capabilities";
	if (getuid() != geteuid() || getgid() != getegid())
		return "the real and effective IDs differ";
	return NULL;
}

/* For a script, leaves its interpreter's path in @line. */
static int check_file(const char *path, char line[SCRIPT_LINE_SIZE], const char **reason)
{
	struct stat64 status;
	int file, error = 0;

	if (stat64(path, &status) || faccessat(AT_FDCWD, path, X_OK, AT_EACCESS))
		return -errno;
	if (!S_ISREG(status.st_mode))
		return -EACCES;
	file = open64(path, O_RDONLY | O_CLOEXEC);
	if (file < 0) {
		*reason = "it cannot be read";
		return -EPERM;
	}

	memset(line, 0, SCRIPT_LINE_SIZE);
	if (pread64(file, line, SCRIPT_LINE_SIZE - 1, 0) < 0) {
		error = -errno;
	} else if (!memcmp(line, "#!", 2)) {
		char *name = line + 2 + strspn(line + 2, " \t");

		name[strcspn(name, " \t\n")] = '\0';
		memmove(line, name, strlen(name) + 1);
		error = *line ? 0 : -ENOEXEC;
	} else if (!memcmp(line, ELFMAG, SELFMAG)) {
		*line = '\0';
		*reason = privilege_refusal(file, &status) ?: elf_refusal(file);
		error = *reason ? -EPERM : 0;
	} else {
		error = -ENOEXEC;
	}
	close(file);
	return error;
}

int check_program(const char *path, const char **reason)
{
	char lines[2][SCRIPT_LINE_SIZE];

	*reason = own_loader() ? NULL : "this system's dynamic loader cannot be found";
	if (*reason)
		return -EPERM;
	for (int i = 0; i <= MOST_INTERPRETERS; i++) {
		int error = check_file(path, lines[i % 2], reason);

		path = lines[i % 2];
		if (error || !*path)
			return error;
	}
	return -ELOOP;
}

static void close_keeping_errno(int file)
{
	int error = errno;

	if (file >= 0)
		close(file);
	errno = error;
}

int exec_guarded(int folder, const char *path, char *const arguments[], char *const environment[],
		 int flags, const char **reason)
{
	int device = open64(ONSOC_DEVICE_PATH, O_RDONLY | O_CLOEXEC);
	int guard = device < 0 ? -1 : ioctl(device, ONSOC_IOC_GUARD_EXEC);

	close_keeping_errno(device);
	if (guard >= 0)
		execveat(folder, path, arguments, environment, flags);
	else if (errno == ENOTTY)
		*reason = "the loaded onsoc.ko is too old";
	else
		*reason = ONSOC_DEVICE_PATH " cannot be used";
	close_keeping_errno(guard);
	return -1;
}
