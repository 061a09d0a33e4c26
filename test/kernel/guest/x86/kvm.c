// SPDX-License-Identifier: MIT
/*
 * An x86 KVM guest that clears its debug registers, as Linux does when it boots.
 *
 *   kvm run	runs it once
 *   kvm hold	creates it, prints a line, and waits to be killed
 */

#include <err.h>
#include <fcntl.h>
#include <linux/kvm.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <unistd.h>

#define SIZE 4096

static int checked(int result, const char *what)
{
	if (result < 0)
		err(1, "%s", what);
	return result;
}

static void run(int machine)
{
	static const uint8_t code[] = {
		0x66, 0x31, 0xc0,	/* xor %eax, %eax */
		0x0f, 0x23, 0xc0,	/* mov %eax, %db0 */
		0x0f, 0x23, 0xc8,	/* mov %eax, %db1 */
		0x0f, 0x23, 0xd0,	/* mov %eax, %db2 */
		0x0f, 0x23, 0xd8,	/* mov %eax, %db3 */
		0xf4,			/* hlt */
	};
	static _Alignas(SIZE) uint8_t rom[SIZE];
	/* The last page under 4 GiB, whose last 16 bytes a CPU runs after reset. */
	const struct kvm_userspace_memory_region region = {
		.guest_phys_addr = (1ull << 32) - SIZE, .memory_size = SIZE,
		.userspace_addr = (uintptr_t)rom,
	};
	struct kvm_run *state;
	int cpu;

	memcpy(rom + SIZE - sizeof(code), code, sizeof(code));
	checked(ioctl(machine, KVM_SET_USER_MEMORY_REGION, &region), "KVM_SET_USER_MEMORY_REGION");
	cpu = checked(ioctl(machine, KVM_CREATE_VCPU, 0), "KVM_CREATE_VCPU");
	state = mmap(NULL, SIZE, PROT_READ, MAP_SHARED, cpu, 0);
	checked(ioctl(cpu, KVM_RUN, 0), "KVM_RUN");
	if (state == MAP_FAILED || state->exit_reason != KVM_EXIT_HLT)
		errx(1, "the guest did not reach its end");
}

int main(int argc, char **argv)
{
	int machine;

	if (argc != 2)
		errx(2, "usage: kvm run|hold");
	machine = checked(ioctl(checked(open("/dev/kvm", O_RDWR), "/dev/kvm"), KVM_CREATE_VM, 0),
			  "KVM_CREATE_VM");
	if (!strcmp(argv[1], "run")) {
		run(machine);
		return 0;
	}
	puts("created");
	fflush(stdout);
	return pause();
}
