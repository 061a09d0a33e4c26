// SPDX-License-Identifier: MIT
/* Reads a passphrase by cryptsetup's rules, so that the same input opens the same volume. */

#include <errno.h>
#include <fcntl.h>
#include <spawn.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <termios.h>
#include <unistd.h>

#include "onsocctl.h"

/* The longest line that a terminal delivers. */
#define MAX_TYPED 4096

static char line[MAX_TYPED];
static struct termios saved_terminal;
static volatile bool echo_is_off;

void restore_terminal(void)
{
	if (echo_is_off)
		tcsetattr(STDIN_FILENO, TCSANOW, &saved_terminal);
	echo_is_off = false;
}

static struct passphrase line_without_newline(size_t size)
{
	return (struct passphrase){ line, size - (size && line[size - 1] == '\n') };
}

static struct passphrase ask_terminal(const char *prompt)
{
	struct termios silent;
	ssize_t size;

	if (tcgetattr(STDIN_FILENO, &saved_terminal))
		die(errno, "cannot use the terminal");
	silent = saved_terminal;
	silent.c_lflag = (silent.c_lflag & ~ECHO) | ECHONL | ICANON;
	echo_is_off = true;
	if (tcsetattr(STDIN_FILENO, TCSAFLUSH, &silent))
		die(errno, "cannot turn the terminal's echo off");

	fputs(prompt, stderr);
	size = read(STDIN_FILENO, line, sizeof(line));
	if (size <= 0)
		die(size ? errno : 0, "no passphrase was given");
	restore_terminal();
	return line_without_newline(size);
}

static void overwrite_file(int file, off_t size)
{
	static const char zeros[MAX_TYPED];

	for (off_t at = 0; at < size; at += sizeof(zeros)) {
		if (pwrite(file, zeros, sizeof(zeros), at) < 0)
			die(errno, "cannot overwrite the passphrase");
	}
}

/* The answer comes in a memfd, since a pipe's buffer could not be overwritten. */
static struct passphrase ask_program(const char *program, const char *prompt)
{
	char *const arguments[] = { (char *)program, (char *)prompt, NULL };
	int answer = memfd_create("passphrase", MFD_CLOEXEC);
	posix_spawn_file_actions_t actions;
	int error, status;
	ssize_t size;
	off_t written;
	pid_t child;

	if (answer < 0)
		die(errno, "cannot run %s", program);
	error = posix_spawn_file_actions_init(&actions) ?:
		posix_spawn_file_actions_adddup2(&actions, answer, STDOUT_FILENO) ?:
		posix_spawn(&child, program, &actions, NULL, arguments, environ);
	if (error || waitpid(child, &status, 0) < 0)
		die(error ?: errno, "cannot run %s", program);

	size = pread(answer, line, sizeof(line), 0);
	written = lseek(answer, 0, SEEK_END);
	overwrite_file(answer, written);
	close(answer);
	if (status)
		die(0, "%s gave no passphrase", program);
	if (size < 0 || size != written)
		die(0, "%s gave more than %d bytes", program, MAX_TYPED);
	return line_without_newline(size);
}

/* Otherwise a key file would stay in the page cache for as long as memory is not short. */
static void evict(const char *path)
{
	struct stat status;
	int file;

	if (stat(path, &status) || !(S_ISREG(status.st_mode) || S_ISBLK(status.st_mode)))
		return;
	file = open(path, O_RDONLY | O_CLOEXEC);
	if (file < 0)
		return;
	fdatasync(file);
	posix_fadvise(file, 0, 0, POSIX_FADV_DONTNEED);
	close(file);
}

static bool is_stdin(const struct passphrase_source *source)
{
	return !source->key_file || !strcmp(source->key_file, "-");
}

bool is_interactive(const struct passphrase_source *source)
{
	return (source->askpass && !source->key_file) || (is_stdin(source) && isatty(STDIN_FILENO));
}

bool is_typed(const struct passphrase_source *source)
{
	return is_interactive(source) && !source->askpass;
}

struct passphrase read_passphrase(const char *prompt, const struct passphrase_source *source)
{
	const char *path = is_stdin(source) ? NULL : source->key_file;
	struct passphrase passphrase;

	if (is_interactive(source)) {
		if (source->offset || source->size)
			die(0, "--keyfile-offset and --keyfile-size do not apply to a prompt");
		return source->askpass ? ask_program(source->askpass, prompt) : ask_terminal(prompt);
	}
	if (crypt_keyfile_device_read(NULL, path, &passphrase.text, &passphrase.size, source->offset,
				      source->size, source->key_file ? 0 : CRYPT_KEYFILE_STOP_EOL))
		die(0, "cannot read a passphrase from %s", path ?: "standard input");
	if (path)
		evict(path);
	return passphrase;
}

const char *passphrase_hint(struct passphrase passphrase)
{
	char last = passphrase.size ? passphrase.text[passphrase.size - 1] : '\0';

	if (passphrase.size >= 3 && !memcmp(passphrase.text, "\xef\xbb\xbf", 3))
		return "; it starts with a byte-order mark, which counts as part of it";
	if (last == '\n' || last == '\r')
		return "; it ends with a line break, which counts as part of it";
	if (last == ' ' || last == '\t')
		return "; it ends with a blank, which counts as part of it";
	return "";
}
