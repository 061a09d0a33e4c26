// SPDX-License-Identifier: MIT
/*
 * Device-mapper calls. libcryptsetup makes them too, but only with the real
 * key: it checks what it is given against the header's digest.
 */

#include <errno.h>
#include <glob.h>
#include <stdio.h>
#include <string.h>
#include <sys/sysmacros.h>

#include <libdevmapper.h>

#include "onsocctl.h"

static struct dm_task *new_task(int type, const char *name)
{
	struct dm_task *task = dm_task_create(type);

	/* A table or a message may hold a key, so both sides wipe their copies. */
	if (!task || !dm_task_set_name(task, name) || !dm_task_secure_data(task))
		die(0, "cannot use the device mapper for %s", name);
	return task;
}

/* Returns once the node in /dev/mapper is up to date. */
static bool run_with_udev(struct dm_task *task)
{
	uint32_t cookie = 0;
	bool done = dm_task_set_cookie(task, &cookie, 0) && dm_task_run(task);

	dm_udev_wait(cookie);
	dm_task_destroy(task);
	return done;
}

static struct dm_task *look_up(int type, const char *name)
{
	struct dm_task *task = new_task(type, name);

	if (!dm_task_run(task))
		die(0, "cannot look up %s", name);
	return task;
}

enum mapping_state mapping_state(const char *name)
{
	struct dm_task *task = look_up(DM_DEVICE_INFO, name);
	struct dm_info info;

	if (!dm_task_get_info(task, &info))
		die(0, "cannot look up %s", name);
	dm_task_destroy(task);
	if (!info.exists)
		return MAPPING_ABSENT;
	return info.suspended ? MAPPING_SUSPENDED : MAPPING_LIVE;
}

bool mapping_is_luks(const char *name)
{
	struct dm_task *task = look_up(DM_DEVICE_INFO, name);
	bool is_luks = !strncmp(dm_task_get_uuid(task), "CRYPT-LUKS", strlen("CRYPT-LUKS"));

	dm_task_destroy(task);
	return is_luks;
}

const char *mapping_cipher(const char *name)
{
	struct dm_task *task = dm_task_create(DM_DEVICE_TABLE);
	char *type = NULL, *parameters;
	const char *cipher = NULL;
	uint64_t start, sectors;

	if (!task)
		return NULL;
	if (dm_task_set_name(task, name) && dm_task_secure_data(task) && dm_task_run(task))
		dm_get_next_target(task, NULL, &start, &sectors, &type, &parameters);
	if (type && !strcmp(type, "crypt"))
		cipher = format("%.*s", (int)strcspn(parameters, " "), parameters);
	dm_task_destroy(task);
	return cipher;
}

bool dm_crypt_is_at_least(unsigned int minor)
{
	struct dm_task *task = look_up(DM_DEVICE_GET_TARGET_VERSION, "crypt");
	const uint32_t *version = dm_task_get_versions(task)->version;
	bool is_new = version[0] > 1 || version[1] >= minor;

	dm_task_destroy(task);
	return is_new;
}

static bool load_table(const struct mapping *mapping)
{
	struct dm_task *task = new_task(DM_DEVICE_RELOAD, mapping->name);
	bool done = (!mapping->read_only || dm_task_set_ro(task)) &&
		    dm_task_add_target(task, 0, mapping->sectors, "crypt", mapping->table) &&
		    dm_task_run(task);

	dm_task_destroy(task);
	return done;
}

static size_t count_holders(dev_t disk)
{
	const char *pattern = format("/sys/dev/block/%u:%u/holders/*", major(disk), minor(disk));
	glob_t found;
	size_t count = glob(pattern, GLOB_NOSORT, NULL, &found) ? 0 : found.gl_pathc;

	globfree(&found);
	return count;
}

/*
 * Our O_EXCL must be given up before the table is loaded, and another mapping can
 * take the disk in between. A loaded table holds its disk but does no I/O yet, so
 * that is the time to look. Returns what went wrong, or NULL.
 */
static const char *activate(const struct mapping *mapping)
{
	size_t holders;

	if (!load_table(mapping))
		return "the kernel log may say why";
	holders = count_holders(mapping->disk);
	if (holders != 1)
		return holders ? "its disk is busy" : "without /sys, its disk's users are unknown";
	if (!run_with_udev(new_task(DM_DEVICE_RESUME, mapping->name)))
		return "the kernel log may say why";
	return NULL;
}

void mapping_create(const struct mapping *mapping)
{
	struct dm_task *task = new_task(DM_DEVICE_CREATE, mapping->name);
	const char *failure;

	defer_signals(true);
	if (!dm_task_set_uuid(task, mapping->uuid) || !dm_task_run(task))
		die(0, "cannot create %s", mapping->name);
	dm_task_destroy(task);

	failure = activate(mapping);
	if (failure) {
		run_with_udev(new_task(DM_DEVICE_REMOVE, mapping->name));
		die(0, "cannot create %s: %s", mapping->name, failure);
	}
	defer_signals(false);
}

void mapping_resume(const char *name, const struct wrapped_key *key)
{
	struct dm_task *task = new_task(DM_DEVICE_TARGET_MSG, name);
	char message[sizeof("key set ") + sizeof(key->hex)];

	snprintf(message, sizeof(message), "key set %s", key->hex);
	if (!dm_task_set_sector(task, 0) || !dm_task_set_message(task, message) ||
	    !dm_task_run(task))
		die(0, "%s takes no wrapped key; if cryptsetup opened it, use luksResume", name);
	dm_task_destroy(task);

	if (!run_with_udev(new_task(DM_DEVICE_RESUME, name)))
		die(0, "cannot resume %s", name);
}
