// SPDX-License-Identifier: MIT
/* add-key NAME TEXT puts a key in the user's keyring. With no arguments, it empties that. */

#include <linux/keyctl.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

int main(int argc, char **argv)
{
	if (argc != 3)
		return syscall(SYS_keyctl, KEYCTL_CLEAR, KEY_SPEC_USER_KEYRING) < 0;
	return syscall(SYS_add_key, "user", argv[1], argv[2], strlen(argv[2]),
		       KEY_SPEC_USER_KEYRING) < 0;
}
