// SPDX-License-Identifier: MIT
/* aead CIPHER encrypt|decrypt KEY NONCE ASSOCIATED_SIZE: filters through the kernel's AEAD. */

#include <err.h>
#include <linux/if_alg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

enum { NONCE_SIZE = 12, TAG_SIZE = 16 };

static size_t from_hex(unsigned char *bytes, const char *hex)
{
	size_t size = strlen(hex) / 2;

	for (size_t i = 0; i < size; i++)
		bytes[i] = strtoul((char[]){ hex[2 * i], hex[2 * i + 1], 0 }, NULL, 16);
	return size;
}

static int open_cipher(const char *name, const char *key_hex)
{
	struct sockaddr_alg address = { .salg_family = AF_ALG, .salg_type = "aead" };
	int cipher = socket(AF_ALG, SOCK_SEQPACKET, 0);
	unsigned char key[256];
	size_t key_size = from_hex(key, key_hex);

	snprintf((char *)address.salg_name, sizeof(address.salg_name), "%s", name);
	if (bind(cipher, (struct sockaddr *)&address, sizeof(address)) ||
	    setsockopt(cipher, SOL_ALG, ALG_SET_KEY, key, key_size))
		err(1, "%s", name);
	return accept(cipher, NULL, NULL);
}

static void add_control(struct msghdr *message, int type, const void *data, size_t size)
{
	struct cmsghdr *header = message->msg_control + message->msg_controllen;

	*header = (struct cmsghdr){ CMSG_LEN(size), SOL_ALG, type };
	memcpy(CMSG_DATA(header), data, size);
	message->msg_controllen += CMSG_SPACE(size);
}

int main(int argc, char **argv)
{
	static unsigned char data[32768];
	struct iovec input = { data, fread(data, 1, sizeof(data) - TAG_SIZE, stdin) };
	struct cmsghdr control[16] = {};
	struct msghdr message = { .msg_iov = &input, .msg_iovlen = 1, .msg_control = control };
	struct {
		unsigned int size;
		unsigned char bytes[NONCE_SIZE];
	} nonce = { NONCE_SIZE, {} };
	unsigned int direction, associated;
	ssize_t size;
	int session;

	if (argc != 6)
		errx(2, "wrong usage");
	session = open_cipher(argv[1], argv[3]);
	direction = strcmp(argv[2], "encrypt") ? ALG_OP_DECRYPT : ALG_OP_ENCRYPT;
	from_hex(nonce.bytes, argv[4]);
	associated = atoi(argv[5]);
	add_control(&message, ALG_SET_OP, &direction, sizeof(direction));
	add_control(&message, ALG_SET_IV, &nonce, sizeof(nonce));
	add_control(&message, ALG_SET_AEAD_ASSOCLEN, &associated, sizeof(associated));
	if (sendmsg(session, &message, 0) < 0)
		err(1, "sendmsg");
	/* With room for more, it would wait for another message. */
	size = read(session, data,
		    input.iov_len + (direction == ALG_OP_ENCRYPT ? TAG_SIZE : -TAG_SIZE));
	if (size < 0)
		err(1, "read");
	return fwrite(data, 1, size, stdout) != (size_t)size;
}
