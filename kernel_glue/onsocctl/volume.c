// SPDX-License-Identifier: MIT
/* open, close and resume. */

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
/* The minor version of dm-crypt in Linux 6.10. */
#define DM_CRYPT_WITH_HIGH_PRIORITY 26

static void check_header(struct crypt_device *volume, const char *device)
{
	const char *obstacle = header_obstacle(volume);

	if (obstacle)
		die(0, "%s %s", device, obstacle);
}

static bool is_disk(const char *path, dev_t number)
{
	struct stat status;

	return !stat(path, &status) && S_ISBLK(status.st_mode) && status.st_rdev == number;
}

static struct crypt_device *load_volume(const char *device, dev_t number, const char *detached)
{
	const char *header = detached ?: device;
	struct crypt_device *volume = load_header(header, device);

	/* The mapping would cover the header. */
	if (!crypt_get_data_offset(volume) && is_disk(header, number))
		die(0, "%s is a detached header: give it as --header, with the data's disk", header);
	check_header(volume, header);
	return volume;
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
static void print_parameters(FILE *table, struct crypt_device *volume, unsigned int flags)
{
	/* As in cryptsetup, a hint that the kernel cannot take does not keep a disk shut. */
	if ((flags & 1 << FLAG_HIGH_PRIORITY) && !dm_crypt_is_at_least(DM_CRYPT_WITH_HIGH_PRIORITY)) {
		fputs("onsocctl: this kernel's dm-crypt has no high_priority\n", stderr);
		flags &= ~(1 << FLAG_HIGH_PRIORITY);
	}
	fprintf(table, " %d sector_size:%d", 1 + __builtin_popcount(flags),
		crypt_get_sector_size(volume));
	for (int flag = 0; flag < FLAG_COUNT; flag++) {
		if (flags & 1 << flag)
			fprintf(table, " %s", crypt_flag_names[flag].in_table);
	}
}

static char *format_table(struct crypt_device *volume, const struct wrapped_key *key, dev_t disk,
			  unsigned int flags)
{
	char *text;
	size_t size;
	FILE *table = open_memstream(&text, &size);

	if (!table)
		die(errno, "cannot write the table");
	fprintf(table, ONSOC_WRAPPED_CIPHER "-%s %s %" PRIu64 " %u:%u %" PRIu64,
		crypt_get_cipher_mode(volume), key->hex, crypt_get_iv_offset(volume),
		major(disk), minor(disk), crypt_get_data_offset(volume));
	print_parameters(table, volume, flags | header_flags(volume));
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

static void mention_shortfalls(const struct unlock_options *unlock)
{
	const struct onsoc_status status = module_status();

	if (!(status.flags & ONSOC_STATUS_INIT_ON_FREE) &&
	    (!is_typed(&unlock->source) || asks_for_token(unlock)))
		refer_to_doctor("without init_on_free=1, the passphrase may linger in freed memory");
	if (status.store == ONSOC_STORE_REGISTERS && nmi_watchdog_is_on())
		refer_to_doctor("the NMI watchdog can save part of the master key in DRAM");
}

void open_volume(const char *device, const char *name, const struct options *options)
{
	char uuid[DM_UUID_LEN];
	struct mapping mapping = { .name = name, .uuid = uuid };
	struct crypt_device *volume;
	struct volume_key real_key;
	struct wrapped_key key;
	struct disk disk;
	uint64_t start;

	module_require_key();
	if (mapping_state(name) != MAPPING_ABSENT)
		die(0, "%s exists already", name);
	disk = examine_disk(device);

	protect_process();
	volume = load_volume(device, disk.number, options->header);
	start = crypt_get_data_offset(volume) * SECTOR_SIZE;
	if (disk.size <= start || (disk.size - start) % crypt_get_sector_size(volume))
		die(0, "%s does not hold a whole number of sectors after its header", device);

	unlock_volume(volume, &options->unlock, &real_key);
	if (options->seal)
		prepare_seal(volume, &real_key);
	key = wrap_volume_key(volume, &real_key);
	disk = examine_disk_again(device, &disk);
	format_uuid(uuid, volume, name);
	mapping.disk = disk.number;
	mapping.table = format_table(volume, &key, disk.number, options->crypt_flags);
	mapping.sectors = (disk.size - start) / SECTOR_SIZE;
	mapping.read_only = options->read_only || disk.read_only;
	mapping_create(&mapping);
	mention_shortfalls(&options->unlock);
}

static struct crypt_device *find_open_volume(const char *name, const char *header)
{
	struct crypt_device *volume;

	if (mapping_state(name) == MAPPING_ABSENT)
		die(0, "%s is not open", name);
	if (header && access(header, R_OK))
		die(errno, "cannot read %s", header);
	show_library_messages();
	/*
	 * Without its locks, libcryptsetup repairs no header. If this volume's is detached, it
	 * could find the second copy of an older one on the disk, and write the first over data.
	 */
	crypt_metadata_locking(NULL, false);
	if (!mapping_is_luks(name) || crypt_init_by_name_and_header(&volume, name, header))
		die(0, "%s is not a LUKS volume", name);
	return volume;
}

void close_volume(const char *name)
{
	int err = crypt_deactivate(find_open_volume(name, NULL), name);

	if (err)
		die(-err, "cannot close %s", name);
}

void resume_volume(const char *name, const struct options *options)
{
	struct crypt_device *volume = name ? find_open_volume(name, options->header) : NULL;
	bool suspended = name && mapping_state(name) == MAPPING_SUSPENDED;
	unsigned int stale;

	module_resume();
	if (volume && (suspended || module_status().stale_keys)) {
		struct volume_key real_key;
		struct wrapped_key key;

		/* libcryptsetup gives no type to a mapping whose header has another UUID. */
		if (!crypt_get_type(volume) && options->header)
			die(0, "%s is not the header of %s", options->header, name);
		if (!crypt_get_type(volume))
			die(0, "%s has a detached header: give it as --header", name);
		check_header(volume, name);
		protect_process();
		unlock_volume(volume, &options->unlock, &real_key);
		key = wrap_volume_key(volume, &real_key);
		if (suspended)
			mapping_resume(name, &key);
	}

	stale = module_status().stale_keys;
	if (stale)
		fprintf(stderr, "onsocctl: keys that still need `onsocctl resume NAME`: %u\n", stale);
}
