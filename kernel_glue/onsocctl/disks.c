// SPDX-License-Identifier: MIT
/* Finds the encrypted volumes, and what lies under swap. */

#include <fcntl.h>
#include <mntent.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>
#include <unistd.h>

#include "doctor.h"

#define LUKS_MAGIC "LUKS\xba\xbe"
#define CRYPT_PREFIX "CRYPT-"

/* A disk is named here by its folder in /sys. */
static char *attribute(const char *disk, const char *name)
{
	return read_text(format("%s/%s", disk, name));
}

static const char *device_path(const char *disk)
{
	char *name = attribute(disk, "dm/name"), *path;

	if (*name)
		return format("/dev/mapper/%s", name);
	path = format("/dev/%s", basename(disk));
	for (char *at = path; (at = strchr(at, '!'));)
		*at = '/';
	return path;
}

/* "LUKS1", "LUKS2", "PLAIN" and so on, for a mapping that encrypts; otherwise NULL. */
static const char *encryption_type(const char *disk)
{
	char *uuid = attribute(disk, "dm/uuid"), *type;

	if (strncmp(uuid, CRYPT_PREFIX, strlen(CRYPT_PREFIX)))
		return NULL;
	type = uuid + strlen(CRYPT_PREFIX);
	*strchrnul(type, '-') = '\0';
	return has_word("VERITY INTEGRITY SUBDEV", type) ? NULL : type;
}

static void describe_mapping(struct found_volume *found, const char *disk)
{
	for (char **holder = list_files(format("%s/holders/*", disk)); *holder; holder++) {
		const char *type = encryption_type(*holder), *cipher;

		if (!type)
			continue;
		found->type = type;
		found->mapping = attribute(*holder, "dm/name");
		cipher = geteuid() ? NULL : mapping_cipher(found->mapping);
		if (!cipher)
			return;
		if (!strncmp(cipher, ONSOC_WRAPPED_CIPHER, strlen(ONSOC_WRAPPED_CIPHER))) {
			found->opened_by = "onsoc";
			found->cipher = format("aes%s", cipher + strlen(ONSOC_WRAPPED_CIPHER));
		} else {
			found->opened_by = "dm-crypt";
			found->cipher = cipher;
			found->obstacle = strncmp(type, "LUKS", 4) ? "is not a LUKS volume" :
								     cipher_obstacle(cipher);
		}
	}
}

static void ignore_message(int level __attribute__((unused)),
			   const char *message __attribute__((unused)),
			   void *context __attribute__((unused)))
{
}

/* False if the disk cannot be read. */
static bool describe_header(struct found_volume *found)
{
	int file = open(found->device, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
	char start[sizeof(LUKS_MAGIC) - 1];
	bool is_read = file >= 0 && read(file, start, sizeof(start)) == sizeof(start);
	struct crypt_device *volume = NULL;

	if (file >= 0)
		close(file);
	if (!is_read || memcmp(start, LUKS_MAGIC, sizeof(start)))
		return is_read;

	if (crypt_init(&volume, found->device) || crypt_load(volume, CRYPT_LUKS, NULL)) {
		found->type = "LUKS";
		found->obstacle = "has a header that libcryptsetup cannot load";
	} else {
		found->type = format("%s", crypt_get_type(volume));
		found->cipher = header_cipher(volume);
		found->obstacle = header_obstacle(volume);
	}
	crypt_free(volume);
	return true;
}

static bool may_lie_on_a_mapping(const char *disk)
{
	return exists(format("%s/slaves/*", disk)) || exists(format("%s/loop", disk)) ||
	       exists(format("%s/../slaves/*", disk)) || exists(format("%s/../loop", disk));
}

struct disks survey_disks(bool keys_are_missing)
{
	bool reads_may_wait = keys_are_missing || any_file_says("/sys/block/*/dm/suspended", "1");
	struct disks disks = {};
	struct found_volume **last = &disks.volumes;

	/* Without its locks, libcryptsetup does not repair a header that it loads. */
	crypt_metadata_locking(NULL, false);
	crypt_set_log_callback(NULL, ignore_message, NULL);

	for (char **disk = list_files("/sys/class/block/*"); *disk; disk++) {
		struct found_volume found = { .device = device_path(*disk) };

		/* A hidden one is a path to a disk that is listed too. */
		if (!atoll(attribute(*disk, "size")) || atoi(attribute(*disk, "hidden")))
			continue;
		describe_mapping(&found, *disk);
		if ((reads_may_wait && may_lie_on_a_mapping(*disk)) || !describe_header(&found))
			disks.unread++;
		if (!found.type)
			continue;
		*last = malloc(sizeof(found));
		if (!*last)
			die(0, "out of memory");
		**last = found;
		last = &(*last)->next;
	}
	return disks;
}

static bool is_encrypted(const char *disk)
{
	char **lower = list_files(format("%s/slaves/*", disk));

	if (encryption_type(disk))
		return true;
	if (!*lower)
		return false;
	while (*lower && is_encrypted(*lower))
		lower++;
	return !*lower;
}

/* A file on btrfs has no disk's number, but its mount names the disk. */
static dev_t disk_of_mount(const char *path)
{
	FILE *mounts = setmntent("/proc/mounts", "re");
	size_t longest = 0;
	struct mntent *mount;
	struct stat source;
	dev_t disk = 0;

	while (mounts && (mount = getmntent(mounts))) {
		size_t size = strcmp(mount->mnt_dir, "/") ? strlen(mount->mnt_dir) : 0;

		if (size < longest || strncmp(path, mount->mnt_dir, size) || path[size] != '/')
			continue;
		longest = size;
		disk = stat(mount->mnt_fsname, &source) ? 0 : source.st_rdev;
	}
	if (mounts)
		endmntent(mounts);
	return disk;
}

static bool is_safe_swap(const char *path)
{
	struct stat status;
	dev_t number = !stat(path, &status) && S_ISBLK(status.st_mode) ? status.st_rdev :
									 disk_of_mount(path);
	const char *disk = format("/sys/dev/block/%u:%u", major(number), minor(number));

	/* Only zram has this attribute. */
	return exists(format("%s/comp_algorithm", disk)) || is_encrypted(disk);
}

const char *find_plain_swap(void)
{
	/* Its first field is escaped as a mount table's is. */
	FILE *swaps = setmntent("/proc/swaps", "re");
	const char *path = NULL;
	struct mntent entry;
	char line[8192];

	while (swaps && !path && getmntent_r(swaps, &entry, line, sizeof(line))) {
		if (*entry.mnt_fsname == '/' && !is_safe_swap(entry.mnt_fsname))
			path = format("%s", entry.mnt_fsname);
	}
	if (swaps)
		endmntent(swaps);
	return path;
}
