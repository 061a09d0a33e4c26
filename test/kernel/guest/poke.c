// SPDX-License-Identifier: MIT
/*
 * The system calls that the tests need and a shell cannot make.
 *
 *   poke uninvert HEX		writes the inverse of those bytes
 *   poke wrap FLAGS HEX	prints that key wrapped
 *   poke ioctls		prints how each malformed ioctl ends
 *   poke breakpoints		prints how each try at a debug register ends
 *   poke nobody COMMAND...	runs it with no privilege
 *   poke before-mapping SCRIPT COMMAND...
 *				runs it, and SCRIPT just before it creates a mapping
 */

#include <elf.h>
#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <linux/dm-ioctl.h>
#include <linux/hw_breakpoint.h>
#include <linux/perf_event.h>
#include <signal.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/ptrace.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <sys/user.h>
#include <sys/wait.h>
#include <unistd.h>

#include <onsoc/ioctl.h>

#define ARRAY_SIZE(array) (sizeof(array) / sizeof(*(array)))

static void report(const char *what, long result)
{
	printf("%s %s\n", what, result < 0 ? strerrorname_np(errno) : "ok");
}

static unsigned char hex_byte(const char *hex)
{
	return strtoul((char[]){ hex[0], hex[1], 0 }, NULL, 16);
}

/* A byte at a time, so that this process never holds the secret. */
static void uninvert(const char *hex)
{
	for (; *hex; hex += 2) {
		if (write(STDOUT_FILENO, &(unsigned char){ ~hex_byte(hex) }, 1) != 1)
			err(1, "write");
	}
}

static int open_module(void)
{
	int module = open("/dev/" ONSOC_DEVICE_NAME, O_RDONLY);

	if (module < 0)
		err(1, ONSOC_DEVICE_NAME);
	return module;
}

/* Two pages with nothing after them. Returns their end. */
static unsigned char *map_pages(void)
{
	size_t page = getpagesize();
	unsigned char *pages = mmap(NULL, 3 * page, PROT_READ | PROT_WRITE,
				    MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	if (pages == MAP_FAILED || mprotect(pages + 2 * page, page, PROT_NONE))
		err(1, "mmap");
	return pages + 2 * page;
}

static void wrap(int flags, const char *hex)
{
	/* The hardest place for a key: unaligned, and across two pages. */
	unsigned char *key = map_pages() - getpagesize() - 7;
	struct onsoc_wrap request = { (uintptr_t)key, strlen(hex) / 2, flags, {} };

	for (size_t i = 0; i < request.key_size; i++)
		key[i] = hex_byte(hex + 2 * i);
	if (ioctl(open_module(), ONSOC_IOC_WRAP, &request))
		err(1, "wrap");
	for (size_t i = 0; i < sizeof(request.wrapped); i++)
		printf("%02x", request.wrapped[i]);
}

static void ioctls(void)
{
	const uintptr_t end = (uintptr_t)map_pages(), key = end - 128;
	struct {
		const char *name;
		struct onsoc_wrap request;
	} wraps[] = {
		{ "good", { end - 32, 32, 0, {} } },
		{ "empty", { key, 0, 0, {} } },
		{ "odd-size", { key, 17, 0, {} } },
		{ "pair-without-xts", { key, 64, 0, {} } },
		{ "xts-short", { key, 16, ONSOC_WRAP_XTS, {} } },
		{ "xts-odd-size", { key, 33, ONSOC_WRAP_XTS, {} } },
		{ "huge", { key, UINT32_MAX, 0, {} } },
		{ "unknown-flag", { key, 32, 2, {} } },
		{ "null-key", { 0, 32, 0, {} } },
		{ "key-past-mapping", { end - 8, 32, 0, {} } },
		{ "key-in-kernel", { -4096UL, 32, 0, {} } },
		{ "key-wraps-around", { UINT64_MAX - 7, 32, 0, {} } },
	};
	int module = open_module();

	for (size_t i = 0; i < ARRAY_SIZE(wraps); i++)
		report(wraps[i].name, ioctl(module, ONSOC_IOC_WRAP, &wraps[i].request));
	report("null-request", ioctl(module, ONSOC_IOC_WRAP, NULL));
	report("resume", ioctl(module, ONSOC_IOC_RESUME));
	report("null-status", ioctl(module, ONSOC_IOC_STATUS, NULL));
	report("unknown-command", ioctl(module, _IO(ONSOC_IOC_MAGIC, 0xff)));
}

static long perf_watchpoint(pid_t task, int cpu)
{
	static int watched;
	struct perf_event_attr attr = {
		.type = PERF_TYPE_BREAKPOINT, .size = sizeof(attr), .bp_type = HW_BREAKPOINT_RW,
		.bp_addr = (uintptr_t)&watched, .bp_len = HW_BREAKPOINT_LEN_4, .exclude_kernel = 1,
	};
	long event = syscall(SYS_perf_event_open, &attr, task, cpu, -1, 0);

	return event < 0 ? event : close(event);
}

/* Reads the first breakpoint's address into @seen, then tries to set it. */
static long ptrace_breakpoint(pid_t child, unsigned long *seen)
{
#if defined(__x86_64__)
	*seen = ptrace(PTRACE_PEEKUSER, child, offsetof(struct user, u_debugreg), 0);
	return ptrace(PTRACE_POKEUSER, child, offsetof(struct user, u_debugreg), 0x10000);
#elif defined(__aarch64__)
	struct { uint64_t info, address, control; } state;
	struct iovec buffer = { &state, sizeof(state) };

	if (ptrace(PTRACE_GETREGSET, child, NT_ARM_HW_BREAK, &buffer))
		err(1, "ptrace");
	*seen = state.address;
	state.address = 0x10000;
	return ptrace(PTRACE_SETREGSET, child, NT_ARM_HW_BREAK, &buffer);
#else
	if (ptrace(PTRACE_GETHBPREGS, child, 1, seen))
		err(1, "ptrace");
	return ptrace(PTRACE_SETHBPREGS, child, 1, &(unsigned long){ 0x10000 });
#endif
}

static void breakpoints(void)
{
	unsigned long seen;
	pid_t child;

	report("perf-task", perf_watchpoint(0, -1));
	report("perf-cpu0", perf_watchpoint(-1, 0));
	report("perf-cpu1", perf_watchpoint(-1, 1));

	child = fork();
	if (!child)
		_exit(ptrace(PTRACE_TRACEME, 0, 0, 0) || raise(SIGSTOP));
	waitpid(child, NULL, 0);
	report("ptrace", ptrace_breakpoint(child, &seen));
	printf("ptrace-read %lx\n", seen);
	kill(child, SIGKILL);
	waitpid(child, NULL, 0);
}

static int before_mapping(const char *script, char **command)
{
	struct __ptrace_syscall_info call = {};
	pid_t child = fork();
	int status;

	if (!child)
		_exit(ptrace(PTRACE_TRACEME, 0, 0, 0) || execvp(*command, command));
	waitpid(child, NULL, 0);
	ptrace(PTRACE_SETOPTIONS, child, 0, PTRACE_O_TRACESYSGOOD);
	while (call.op != PTRACE_SYSCALL_INFO_ENTRY || call.entry.nr != SYS_ioctl ||
	       (uint32_t)call.entry.args[1] != DM_DEV_CREATE) {
		if (ptrace(PTRACE_SYSCALL, child, 0, 0) || waitpid(child, NULL, 0) < 0 ||
		    ptrace(PTRACE_GET_SYSCALL_INFO, child, sizeof(call), &call) < 0)
			err(1, "ptrace");
	}
	if (system(script) || ptrace(PTRACE_DETACH, child, 0, 0) || waitpid(child, &status, 0) < 0)
		err(1, "%s", script);
	return WEXITSTATUS(status);
}

int main(int argc, char **argv)
{
	if (argc == 3 && !strcmp(argv[1], "uninvert"))
		uninvert(argv[2]);
	else if (argc == 4 && !strcmp(argv[1], "wrap"))
		wrap(atoi(argv[2]), argv[3]);
	else if (argc == 2 && !strcmp(argv[1], "ioctls"))
		ioctls();
	else if (argc == 2 && !strcmp(argv[1], "breakpoints"))
		breakpoints();
	else if (argc > 3 && !strcmp(argv[1], "before-mapping"))
		return before_mapping(argv[2], argv + 3);
	else if (argc < 3 || strcmp(argv[1], "nobody"))
		errx(2, "wrong usage");
	else if (setuid(65534) || execvp(argv[2], argv + 2))
		err(1, "%s", argv[2]);
	return 0;
}
