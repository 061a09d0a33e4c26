// SPDX-License-Identifier: MIT
/* Reads a passphrase by cryptsetup's rules, so that the same input opens the same volume. */

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <termios.h>
#include <unistd.h>

#include "onsocctl.h"

/* The longest line that a terminal delivers. */
#define MAX_TYPED 4096

static struct termios saved_terminal;
static volatile bool echo_is_off;

void restore_terminal(void)
{
	if (echo_is_off)
		tcsetattr(STDIN_FILENO, TCSANOW, &saved_terminal);
	echo_is_off = false;
}

static struct passphrase ask(const char *device)
{
	static char line[MAX_TYPED];
	struct termios silent;
	ssize_t size;

	if (tcgetattr(STDIN_FILENO, &saved_terminal))
		die(errno, "cannot use the terminal");
	silent = saved_terminal;
	silent.c_lflag = (silent.c_lflag & ~ECHO) | ECHONL | ICANON;
	echo_is_off = true;
	if (tcsetattr(STDIN_FILENO, TCSAFLUSH, &silent))
		die(errno, "cannot turn the terminal's echo off");

	fprintf(stderr, "Enter passphrase for %s: ", device);
	size = read(STDIN_FILENO, line, sizeof(line));
	if (size <= 0)
		die(size ? errno : 0, "no passphrase was given");
	restore_terminal();
	return (struct passphrase){ line, size - (line[size - 1] == '\n') };
}

struct passphrase read_passphrase(struct crypt_device *volume, const char *key_file)
{
	bool from_stdin = !key_file || !strcmp(key_file, "-");
	struct passphrase passphrase;

	if (from_stdin && isatty(STDIN_FILENO))
		return ask(crypt_get_device_name(volume));
	if (crypt_keyfile_device_read(volume, from_stdin ? NULL : key_file, &passphrase.text,
				      &passphrase.size, 0, 0, key_file ? 0 : CRYPT_KEYFILE_STOP_EOL))
		die(0, "cannot read a passphrase from %s", from_stdin ? "standard input" : key_file);
	return passphrase;
}
