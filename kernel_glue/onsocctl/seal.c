// SPDX-License-Identifier: MIT
/*
 * seal and unseal. The sealing key is a hash of one LUKS volume's key, so whatever opens
 * that volume unseals, and a guess at its passphrase costs what its key slots ask.
 */

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "onsocctl.h"

/* Keeps the sealing key apart from the volume's own key, and from its ESSIV key. */
#define PURPOSE "onsoc sealing key"

struct sealing_key {
	_Alignas(uint64_t) char bytes[ONSOC_SEALING_KEY_SIZE];
};

static void derive(struct sealing_key *sealing, const struct volume_key *key)
{
	char input[sizeof(PURPOSE) + sizeof(key->bytes)] = PURPOSE;

	memcpy(input + sizeof(PURPOSE), key->bytes, key->size);
	sha256(sealing->bytes, input, sizeof(PURPOSE) + key->size);
	explicit_bzero(input, sizeof(input));
}

/* "UUID PATH" of the header. */
static struct onsoc_seal_label make_label(struct crypt_device *volume)
{
	const char *header = crypt_get_metadata_device_name(volume) ?: crypt_get_device_name(volume);
	const char *path = realpath(header, NULL);
	struct onsoc_seal_label label = {};

	if (!path)
		die(errno, "cannot find %s", header);
	if (snprintf(label.text, sizeof(label.text), "%s %s", crypt_get_uuid(volume), path) >=
	    (int)sizeof(label.text))
		die(ENAMETOOLONG, "cannot seal under %s", path);
	return label;
}

static struct onsoc_seal_label read_label(void)
{
	struct onsoc_seal_label label;

	ask_module(ONSOC_IOC_SEAL_LABEL, &label, "find the sealed copy");
	label.text[sizeof(label.text) - 1] = '\0';
	return label;
}

void prepare_seal(struct crypt_device *volume, const struct volume_key *key)
{
	struct sealing_key sealing;
	struct onsoc_seal request = { (uintptr_t)&sealing, make_label(volume) };

	derive(&sealing, key);
	ask_module(ONSOC_IOC_PREPARE_SEAL, &request, "make the sealed copy");
	explicit_bzero(&sealing, sizeof(sealing));
}

void prepare_seal_under(const char *header, const struct options *options)
{
	struct crypt_device *volume;
	struct volume_key key;

	module_require_key();
	protect_process();
	volume = load_header(header, NULL);
	unlock_volume(volume, &options->unlock, &key);
	prepare_seal(volume, &key);
}

void print_seal(void)
{
	puts(read_label().text);
}

/* Looks at the UUID first, so that nobody types a passphrase that cannot help. */
static struct crypt_device *load_sealing_header(const char *header)
{
	struct onsoc_seal_label label = read_label();
	char *path = label.text;
	const char *uuid = strsep(&path, " ");
	struct crypt_device *volume;

	if (!path)
		die(0, "the sealed copy was not made by onsocctl");
	header = header ?: path;
	volume = load_header(header, NULL);
	if (strcmp(crypt_get_uuid(volume), uuid))
		die(0, "the master key is sealed under the volume %s, and %s is another", uuid, header);
	return volume;
}

void unseal_master_key(const char *header, const struct options *options)
{
	struct sealing_key sealing;
	struct onsoc_seal request = { .key = (uintptr_t)&sealing };
	struct volume_key key;

	ask_module(ONSOC_IOC_DISARM_SEAL, NULL, "unseal the master key");
	if (!(module_status().flags & ONSOC_STATUS_SEALED))
		return;

	protect_process();
	unlock_volume(load_sealing_header(header), &options->unlock, &key);
	derive(&sealing, &key);
	ask_module(ONSOC_IOC_UNSEAL, &request, "unseal the master key");
}
