// SPDX-License-Identifier: GPL-2.0-only
/* The kernel's own compiler shows here what each mitigation looks like. */

#include <linux/module.h>

int mitigated_ordinary(int (*guess)(void));

int mitigated_ordinary(int (*guess)(void))
{
	return guess() + 1;
}

MODULE_DESCRIPTION("Is inspected for the kernel's mitigations");
MODULE_LICENSE("GPL");
