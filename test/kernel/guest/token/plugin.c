// SPDX-License-Identifier: MIT
/*
 * A token plugin for libcryptsetup. Its device is the file /tmp/token, which holds the passphrase.
 * It needs a PIN if /tmp/token.pin exists, and notes each use in /tmp/token.log.
 */

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <libcryptsetup.h>

#define MAX_SIZE 256

static char *read_file(const char *path)
{
	int file = open(path, O_RDONLY);
	char *text = calloc(MAX_SIZE + 1, 1);
	ssize_t size = read(file, text, MAX_SIZE);

	close(file);
	return size < 0 ? NULL : text;
}

static int note(const char *line, int result)
{
	int log = open("/tmp/token.log", O_WRONLY | O_APPEND | O_CREAT, 0600);

	if (write(log, line, strlen(line)) < 0)
		abort();
	close(log);
	return result;
}

/* It leaves a copy of the passphrase behind, as a real plugin's libraries may. */
int cryptsetup_token_open_pin(struct crypt_device *volume __attribute__((unused)),
			      int token __attribute__((unused)), const char *pin, size_t pin_size,
			      char **secret, size_t *size, void *data __attribute__((unused)))
{
	const char *held = read_file("/tmp/token"), *right = read_file("/tmp/token.pin");

	if (!held)
		return -EAGAIN;
	if (right && !pin)
		return -ENOANO;
	if (right && (pin[pin_size] || strcmp(pin, right)))
		return note("refused\n", -ENOANO);
	*secret = strdup(held);
	*size = strlen(held);
	return note("touched\n", 0);
}

int cryptsetup_token_open(struct crypt_device *volume, int token, char **secret, size_t *size,
			  void *data)
{
	return cryptsetup_token_open_pin(volume, token, NULL, 0, secret, size, data);
}

const char *cryptsetup_token_version(void)
{
	return "1";
}
