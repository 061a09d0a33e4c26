// SPDX-License-Identifier: MIT
/*
 * Loads an x86 "kernel" that only resets the machine.
 *
 *   kexec now		and starts it
 *   kexec ADDRESS	as the crash kernel, at that address in its reserved memory
 */

#include <err.h>
#include <linux/kexec.h>
#include <linux/reboot.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/reboot.h>
#include <sys/syscall.h>
#include <unistd.h>

int main(int argc, char **argv)
{
	static const unsigned char code[] = {
		0xb0, 0xfe,	/* mov $0xfe, %al */
		0xe6, 0x64,	/* out %al, $0x64: the keyboard controller's reset line */
		0xeb, 0xfe,	/* jmp . */
	};
	struct kexec_segment segment = { .buf = code, .bufsz = sizeof(code), .memsz = 4096 };
	bool now;

	if (argc != 2)
		errx(2, "usage: kexec now|ADDRESS");
	now = !strcmp(argv[1], "now");
	segment.mem = (void *)(now ? 64ul << 20 : strtoul(argv[1], NULL, 16));
	if (syscall(SYS_kexec_load, segment.mem, 1ul, &segment, now ? 0ul : KEXEC_ON_CRASH))
		err(1, "kexec_load");
	if (now && reboot(LINUX_REBOOT_CMD_KEXEC))
		err(1, "reboot");
	return 0;
}
