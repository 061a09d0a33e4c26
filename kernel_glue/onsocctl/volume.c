// SPDX-License-Identifier: MIT
/* open, close and resume. Nothing here writes to a LUKS header. */

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <linux/dm-ioctl.h>
#include <linux/fs.h>
#include <stdio.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>
#include <unistd.h>

#include "onsocctl.h"

#define SECTOR_SIZE 512
#define MAX_KEY_SIZE 64
#define TYPED_TRIES 3

static void log_errors(int level, const char *message, void *stream)
{
	if (level == CRYPT_LOG_ERROR)
		fprintf(stream, "onsocctl: %s", message);
}

static bool is_luks2(struct crypt_device *volume)
{
	return !strcmp(crypt_get_type(volume), CRYPT_LUKS2);
}

static bool is_one_of(const char *word, size_t size, const char *const *list)
{
	for (; *list; list++) {
		if (strlen(*list) == size && !strncmp(word, *list, size))
			return true;
	}
	return false;
}

/* The other IV generators, such as ESSIV, would derive a secret from the wrapped key. */
static bool is_supported_mode(const char *mode)
{
	static const char *const chainings[] = { "xts", "cbc", "ctr", "ecb", NULL };
	static const char *const ivs[] = {
		"", "-plain", "-plain64", "-plain64be", "-benbi", "-null", NULL
	};
	const char *iv = strchrnul(mode, '-');

	return is_one_of(mode, iv - mode, chainings) && is_one_of(iv, strlen(iv), ivs);
}

/* Mapping any of these as plain dm-crypt would destroy data. */
static void check_layout(struct crypt_device *volume, const char *device)
{
	struct crypt_params_integrity integrity = {};
	uint32_t requirements = 0;
	const char *json;

	if (!crypt_get_data_offset(volume))
		die(0, "%s is a detached header, which is not supported", device);
	if (!is_luks2(volume))
		return;
	if (crypt_persistent_flags_get(volume, CRYPT_FLAGS_REQUIREMENTS, &requirements) ||
	    requirements)
		die(0, "%s is being re-encrypted, or needs a feature that onsocctl lacks", device);
	if (!crypt_get_integrity_info(volume, &integrity) && integrity.integrity)
		die(0, "%s has integrity protection, which is not supported", device);
	if (crypt_dump_json(volume, &json, 0) || !strstr(json, "\"size\":\"dynamic\""))
		die(0, "%s has a data segment of fixed size, which is not supported", device);
}

static void check_cipher(struct crypt_device *volume, const char *device)
{
	const char *cipher = crypt_get_cipher(volume), *mode = crypt_get_cipher_mode(volume);

	if (strcmp(cipher, "aes") || !is_supported_mode(mode))
		die(0, "%s uses %s-%s, which is not supported; `cryptsetup reencrypt` can change it",
		    device, cipher, mode);
}

/* The only time that the real key exists outside the header. leave() wipes any copies. */
static struct wrapped_key unlock_and_wrap(struct crypt_device *volume, const char *key_file)
{
	int tries = !key_file && isatty(STDIN_FILENO) ? TYPED_TRIES : 1;
	bool xts = !strncmp(crypt_get_cipher_mode(volume), "xts", 3);
	struct wrapped_key wrapped;
	char key[MAX_KEY_SIZE];

	while (tries--) {
		struct passphrase passphrase = read_passphrase(volume, key_file);
		size_t size = sizeof(key);
		int slot;

		defer_signals(true);
		slot = crypt_volume_key_get(volume, CRYPT_ANY_SLOT, key, &size, passphrase.text,
					    passphrase.size);
		explicit_bzero(passphrase.text, passphrase.size);
		defer_signals(false);

		if (slot >= 0) {
			wrapped = module_wrap(key, size, xts);
			explicit_bzero(key, sizeof(key));
			return wrapped;
		}
		if (slot != -EPERM)
			die(-slot, "cannot unlock %s", crypt_get_device_name(volume));
		fputs("onsocctl: no key slot takes this passphrase\n", stderr);
	}
	leave(EXIT_BAD_PASSPHRASE);
}

struct disk {
	dev_t number;
	/* The kernel's sequence number changes with the medium. */
	uint64_t size, sequence;
	int read_only;
};

static struct disk examine_disk(const char *device)
{
	/* Two mappings of one disk would corrupt it, and the device mapper allows them. */
	int file = open(device, O_RDONLY | O_EXCL | O_CLOEXEC);
	struct stat status;
	struct disk disk;

	if (file < 0 || fstat(file, &status))
		die(errno, "cannot open %s", device);
	if (!S_ISBLK(status.st_mode))
		die(0, "%s is not a block device; attach a file with losetup", device);
	if (ioctl(file, BLKGETSIZE64, &disk.size) || ioctl(file, BLKGETDISKSEQ, &disk.sequence) ||
	    ioctl(file, BLKROGET, &disk.read_only))
		die(errno, "cannot examine %s", device);
	close(file);
	disk.number = status.st_rdev;
	return disk;
}

/* Much can happen while the prompt waits for a passphrase. */
static struct disk examine_disk_again(const char *device, const struct disk *before)
{
	struct disk disk = examine_disk(device);

	if (disk.number != before->number || disk.sequence != before->sequence ||
	    disk.size != before->size)
		die(0, "%s has changed since its header was read", device);
	return disk;
}

/* dm-crypt's optional parameters: their number, then the words. */
static void print_parameters(FILE *table, struct crypt_device *volume)
{
	static const struct {
		uint32_t flag;
		const char *word;
	} words[] = {
		{ CRYPT_ACTIVATE_ALLOW_DISCARDS, "allow_discards" },
		{ CRYPT_ACTIVATE_SAME_CPU_CRYPT, "same_cpu_crypt" },
		{ CRYPT_ACTIVATE_SUBMIT_FROM_CRYPT_CPUS, "submit_from_crypt_cpus" },
		{ CRYPT_ACTIVATE_NO_READ_WORKQUEUE, "no_read_workqueue" },
		{ CRYPT_ACTIVATE_NO_WRITE_WORKQUEUE, "no_write_workqueue" },
	};
	uint32_t flags = 0;
	int count = 1;

	if (is_luks2(volume))
		crypt_persistent_flags_get(volume, CRYPT_FLAGS_ACTIVATION, &flags);
	for (size_t i = 0; i < ARRAY_SIZE(words); i++)
		count += !!(flags & words[i].flag);
	fprintf(table, " %d sector_size:%d", count, crypt_get_sector_size(volume));
	for (size_t i = 0; i < ARRAY_SIZE(words); i++) {
		if (flags & words[i].flag)
			fprintf(table, " %s", words[i].word);
	}
}

static char *format_table(struct crypt_device *volume, const struct wrapped_key *key, dev_t disk)
{
	char *text;
	size_t size;
	FILE *table = open_memstream(&text, &size);

	if (!table)
		die(errno, "cannot write the table");
	fprintf(table, ONSOC_WRAPPED_CIPHER "-%s %s %" PRIu64 " %u:%u %" PRIu64,
		crypt_get_cipher_mode(volume), key->hex, crypt_get_iv_offset(volume),
		major(disk), minor(disk), crypt_get_data_offset(volume));
	print_parameters(table, volume);
	if (fclose(table))
		die(errno, "cannot write the table");
	return text;
}

/* The form by which cryptsetup knows a mapping as LUKS, for status, luksSuspend and close. */
static void format_uuid(char uuid[DM_UUID_LEN], struct crypt_device *volume, const char *name)
{
	int at = sprintf(uuid, "CRYPT-%s-", crypt_get_type(volume));

	for (const char *digit = crypt_get_uuid(volume); *digit && at < DM_UUID_LEN / 2; digit++) {
		if (*digit != '-')
			uuid[at++] = *digit;
	}
	snprintf(uuid + at, DM_UUID_LEN - at, "-%s", name);
}

void open_volume(const char *device, const char *name, const struct options *options)
{
	char uuid[DM_UUID_LEN];
	struct mapping mapping = { .name = name, .uuid = uuid };
	struct crypt_device *volume;
	struct wrapped_key key;
	struct disk disk;
	uint64_t start;

	if (!module_status().cpus_with_key)
		die(0, "the master key is lost; run `onsocctl resume` first");
	if (mapping_state(name) != MAPPING_ABSENT)
		die(0, "%s exists already", name);
	disk = examine_disk(device);

	protect_process();
	crypt_set_log_callback(NULL, log_errors, stderr);
	if (crypt_init(&volume, device) || crypt_load(volume, CRYPT_LUKS, NULL))
		die(0, "%s is not a LUKS volume", device);
	check_layout(volume, device);
	check_cipher(volume, device);
	start = crypt_get_data_offset(volume) * SECTOR_SIZE;
	if (disk.size <= start || (disk.size - start) % crypt_get_sector_size(volume))
		die(0, "%s does not hold a whole number of sectors after its header", device);

	key = unlock_and_wrap(volume, options->key_file);
	disk = examine_disk_again(device, &disk);
	format_uuid(uuid, volume, name);
	mapping.disk = disk.number;
	mapping.table = format_table(volume, &key, disk.number);
	mapping.sectors = (disk.size - start) / SECTOR_SIZE;
	mapping.read_only = options->read_only || disk.read_only;
	mapping_create(&mapping);
}

static struct crypt_device *find_open_volume(const char *name)
{
	struct crypt_device *volume;
	const char *type;

	if (mapping_state(name) == MAPPING_ABSENT)
		die(0, "%s is not open", name);
	crypt_set_log_callback(NULL, log_errors, stderr);
	type = crypt_init_by_name(&volume, name) ? NULL : crypt_get_type(volume);
	if (!type || (strcmp(type, CRYPT_LUKS1) && strcmp(type, CRYPT_LUKS2)))
		die(0, "%s is not a LUKS volume", name);
	return volume;
}

void close_volume(const char *name)
{
	int err = crypt_deactivate(find_open_volume(name), name);

	if (err)
		die(-err, "cannot close %s", name);
}

void resume_volume(const char *name, const struct options *options)
{
	struct crypt_device *volume = name ? find_open_volume(name) : NULL;
	bool suspended = name && mapping_state(name) == MAPPING_SUSPENDED;
	unsigned int stale;

	module_resume();
	if (volume && (suspended || module_status().stale_keys)) {
		struct wrapped_key key;

		check_cipher(volume, name);
		protect_process();
		key = unlock_and_wrap(volume, options->key_file);
		if (suspended)
			mapping_resume(name, &key);
	}

	stale = module_status().stale_keys;
	if (stale)
		fprintf(stderr, "onsocctl: keys that still need `onsocctl resume NAME`: %u\n", stale);
}
