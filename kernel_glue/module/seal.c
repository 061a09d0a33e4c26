// SPDX-License-Identifier: GPL-2.0-only
/* Stops the master key's users before it is sealed, and starts them once it is back. */

#include <linux/capability.h>
#include <linux/mutex.h>
#include <linux/uaccess.h>

#include "backlog.h"
#include "master.h"
#include "pager/lock.h"
#include "seal.h"
#include "user_key.h"

/*
 * Keeps the pager's pause in step with the key, and guards the two variables. It is the
 * outermost of our locks. Its holder never waits for I/O, which may be waiting for it.
 */
static DEFINE_MUTEX(seal_lock);
static struct onsoc_seal_label label;
static bool armed;

static void restart_users(void)
{
	lockdep_assert_held(&seal_lock);
	if (onsoc_master_is_sealed())
		return;
	onsoc_backlog_retry();
	onsoc_pager_unpause();
}

static int seal(void)
{
	int err;

	lockdep_assert_held(&seal_lock);
	if (!onsoc_master_has_sealed_copy())
		return -ENODATA;
	err = onsoc_pager_pause() ?: onsoc_master_seal();
	if (err)
		restart_users();
	return err;
}

static int prepare(const struct onsoc_seal *request, const u8 *key)
{
	int err;

	guard(mutex)(&seal_lock);
	err = onsoc_master_make_sealed_copy(key);
	if (!err)
		label = request->label;
	return err;
}

static int unseal(const struct onsoc_seal *request, const u8 *key)
{
	int err;

	guard(mutex)(&seal_lock);
	err = onsoc_master_unseal(key);
	restart_users();
	return err;
}

static int with_sealing_key(int (*use)(const struct onsoc_seal *request, const u8 *key),
			    const void __user *argument)
{
	struct onsoc_user_key key;
	struct onsoc_seal request;
	int err;

	if (copy_from_user(&request, argument, sizeof(request)))
		return -EFAULT;
	if (!IS_ALIGNED(request.key, sizeof(u64)))
		return -EINVAL;
	err = onsoc_user_key_map(&key, request.key, ONSOC_SEALING_KEY_SIZE);
	if (err)
		return err;
	err = use(&request, key.bytes);
	onsoc_user_key_unmap(&key);
	return err;
}

static int get_label(void __user *result)
{
	struct onsoc_seal_label copy;

	scoped_guard(mutex, &seal_lock) {
		if (!onsoc_master_has_sealed_copy())
			return -ENODATA;
		copy = label;
	}
	return copy_to_user(result, &copy, sizeof(copy)) ? -EFAULT : 0;
}

static int change_state(unsigned int command)
{
	guard(mutex)(&seal_lock);
	switch (command) {
	case ONSOC_IOC_SEAL:
		return seal();
	case ONSOC_IOC_ARM_SEAL:
		armed = onsoc_master_has_sealed_copy();
		return armed ? 0 : -ENODATA;
	case ONSOC_IOC_FORGET_SEAL:
		onsoc_master_forget_sealed_copy();
		restart_users();
		break;
	}
	armed = false;
	return 0;
}

long onsoc_seal_ioctl(unsigned int command, unsigned long argument)
{
	void __user *pointer = (void __user *)argument;

	switch (command) {
	case ONSOC_IOC_PREPARE_SEAL:
		return capable(CAP_SYS_ADMIN) ? with_sealing_key(prepare, pointer) : -EPERM;
	case ONSOC_IOC_UNSEAL:
		return capable(CAP_SYS_ADMIN) ? with_sealing_key(unseal, pointer) : -EPERM;
	case ONSOC_IOC_SEAL_LABEL:
		return capable(CAP_SYS_ADMIN) ? get_label(pointer) : -EPERM;
	case ONSOC_IOC_SEAL:
	case ONSOC_IOC_ARM_SEAL:
	case ONSOC_IOC_DISARM_SEAL:
	case ONSOC_IOC_FORGET_SEAL:
		return capable(CAP_SYS_ADMIN) ? change_state(command) : -EPERM;
	}
	return -ENOIOCTLCMD;
}

static bool sleep_needs_sealing(void)
{
	return onsoc_master_has_sealed_copy() && !onsoc_master_is_sealed();
}

/* With nobody to ask for the passphrase on waking, a root disk would wait for ever. */
static int check_armed(void)
{
	lockdep_assert_held(&seal_lock);
	if (armed)
		return 0;
	pr_err("refusing to suspend: nothing would unseal the master key; see `onsocctl seal --on-sleep`\n");
	return -EBUSY;
}

int onsoc_seal_begin_sleep(void)
{
	int err;

	guard(mutex)(&seal_lock);
	if (!sleep_needs_sealing())
		return 0;
	err = check_armed() ?: onsoc_pager_pause();
	if (err)
		restart_users();
	return err;
}

/* Tasks ran on after onsoc_seal_begin_sleep(), so nothing that it found is taken for granted. */
int onsoc_seal_for_sleep(void)
{
	guard(mutex)(&seal_lock);
	return sleep_needs_sealing() ? check_armed() ?: seal() : 0;
}

void onsoc_seal_end_sleep(void)
{
	guard(mutex)(&seal_lock);
	armed = false;
	restart_users();
}
