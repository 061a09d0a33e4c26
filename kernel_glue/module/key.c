// SPDX-License-Identifier: GPL-2.0-only
/*
 * The wrapped keys that are in use.
 *
 * When the master key is lost they all go stale. dm-crypt cannot be given a new
 * key while its I/O waits for one, so they are restored here, in place: a real key
 * that is supplied again is wrapped, and replaces each stale key with its fingerprint.
 */

#include <linux/random.h>
#include <linux/spinlock.h>

#include "key.h"
#include "master.h"

#define WRAPPED_MAGIC "onsoc-key-1"

/* Guards the list, the flag, and changes to a key. Requests read their key without it. */
static DEFINE_SPINLOCK(keys_lock);
static LIST_HEAD(keys);
static bool refusing_unwrapped;

/* A fingerprint is this block, encrypted. It is random so that no user of the key encrypts it. */
static u8 challenge[ONSOC_AES_BLOCK_SIZE] __ro_after_init;

static int wrap_aes(struct onsoc_aes_key *aes, const u8 *raw, size_t size, bool xts,
		    unsigned int generation)
{
	size_t each = xts ? size / 2 : size;
	struct onsoc_call call = {
		.routine = ONSOC_WRAP, .out = aes, .in = raw,
		.format = each | (xts ? ONSOC_AES_FORMAT_XTS : 0),
	};

	if ((xts && size % 2) || (each != 16 && each != 24 && each != 32))
		return -EINVAL;
	memset(aes, 0, sizeof(*aes));
	return onsoc_master_call_anywhere(&call, generation);
}

static int take_fingerprint(u8 *fingerprint, const struct onsoc_aes_key *aes,
			    unsigned int generation)
{
	struct onsoc_call call = {
		.routine = aes->format & ONSOC_AES_FORMAT_XTS ? ONSOC_XTS_ENCRYPT :
								ONSOC_ECB_ENCRYPT,
		.key = aes, .out = fingerprint, .in = challenge, .size = sizeof(challenge),
		.iv = challenge,
	};

	return onsoc_master_call_anywhere(&call, generation);
}

static int wrap(struct onsoc_wrapped_key *wrapped, const u8 *raw, size_t size, bool xts,
		unsigned int generation)
{
	int err = wrap_aes(&wrapped->aes, raw, size, xts, generation) ?:
		  take_fingerprint(wrapped->fingerprint, &wrapped->aes, generation);

	if (err == -ENOKEY)
		pr_warn_ratelimited("no key can be set until `onsocctl resume`\n");
	else if (err == -EKEYEXPIRED)
		pr_warn_ratelimited("no key can be set until `onsocctl unseal`\n");
	strscpy_pad(wrapped->magic, WRAPPED_MAGIC, sizeof(wrapped->magic));
	return err;
}

static void install(struct onsoc_key *key, const struct onsoc_aes_key *aes, unsigned int generation)
{
	lockdep_assert_held(&keys_lock);
	key->aes = *aes;
	smp_store_release(&key->generation, generation); /* Pairs with onsoc_key_generation(). */
}

static void track(struct onsoc_key *key, const struct onsoc_wrapped_key *given,
		  const struct onsoc_aes_key *aes, unsigned int generation, bool restorable)
{
	lockdep_assert_held(&keys_lock);
	if (!key->generation)
		list_add(&key->node, &keys);
	key->given = *given;
	key->restorable = restorable;
	key->was_set = true;
	install(key, aes, generation);
}

void onsoc_key_clear(struct onsoc_key *key)
{
	guard(spinlock_irqsave)(&keys_lock);
	if (key->generation)
		list_del(&key->node);
	WRITE_ONCE(key->generation, 0);
	key->restorable = false;
	memzero_explicit(&key->given, sizeof(key->given));
	memzero_explicit(&key->aes, sizeof(key->aes));
}

int onsoc_key_set_raw(struct onsoc_key *key, const u8 *raw, size_t size, bool xts)
{
	unsigned int generation = onsoc_master_generation();
	struct onsoc_wrapped_key wrapped;
	int err = wrap(&wrapped, raw, size, xts, generation);

	if (err)
		return err;

	guard(spinlock_irqsave)(&keys_lock);
	if (refusing_unwrapped)
		return -EBUSY;
	track(key, &wrapped, &wrapped.aes, generation, false);
	return 0;
}

/*
 * A dm-crypt table keeps the wrapped key that it was made with, and may be reloaded
 * after that has gone stale. It then takes the key of the instance that it replaces.
 */
static int copy_restored_key(struct onsoc_key *key, const struct onsoc_wrapped_key *given)
{
	struct onsoc_key *other;

	guard(spinlock_irqsave)(&keys_lock);
	list_for_each_entry(other, &keys, node) {
		if (!memcmp(&other->given, given, sizeof(*given))) {
			track(key, given, &other->aes, other->generation, true);
			return 0;
		}
	}
	return -EKEYREJECTED;
}

int onsoc_key_set_wrapped(struct onsoc_key *key, const u8 *wrapped, size_t size, bool xts)
{
	unsigned int generation = onsoc_master_generation();
	u8 fingerprint[ONSOC_AES_BLOCK_SIZE];
	struct onsoc_wrapped_key given;

	if (size != sizeof(given))
		return -EINVAL;
	memcpy(&given, wrapped, size);

	if (memcmp(given.magic, WRAPPED_MAGIC, sizeof(given.magic))) {
		/* dm-crypt wipes a key by setting a random one, and reports our error. */
		onsoc_key_clear(key);
		return key->was_set ? 0 : -EINVAL;
	}
	if (xts != !!(given.aes.format & ONSOC_AES_FORMAT_XTS))
		return -EINVAL;
	if (take_fingerprint(fingerprint, &given.aes, generation) ||
	    memcmp(fingerprint, given.fingerprint, sizeof(fingerprint)))
		return copy_restored_key(key, &given);

	guard(spinlock_irqsave)(&keys_lock);
	track(key, &given, &given.aes, generation, true);
	return 0;
}

/* Wrapping is deterministic, so comparing the wrapped halves spares reading the real ones. */
int onsoc_key_check_halves(const u8 *raw, size_t size)
{
	unsigned int generation = onsoc_master_generation();
	struct onsoc_aes_key first, second;

	return wrap_aes(&first, raw, size / 2, false, generation) ?:
	       wrap_aes(&second, raw + size / 2, size / 2, false, generation) ?:
	       memcmp(&first, &second, sizeof(first)) ? 0 : -EINVAL;
}

int onsoc_keys_restore(struct onsoc_wrapped_key *wrapped, const u8 *raw, size_t size, bool xts)
{
	unsigned int generation = onsoc_master_generation();
	int err = wrap(wrapped, raw, size, xts, generation);
	struct onsoc_key *key;

	if (err)
		return err;

	guard(spinlock_irqsave)(&keys_lock);
	list_for_each_entry(key, &keys, node) {
		if (key->generation < generation && key->aes.format == wrapped->aes.format &&
		    !memcmp(key->given.fingerprint, wrapped->fingerprint, ONSOC_AES_BLOCK_SIZE))
			install(key, &wrapped->aes, generation);
	}
	return 0;
}

void onsoc_keys_status(struct onsoc_status *status)
{
	struct onsoc_key *key;

	guard(spinlock_irqsave)(&keys_lock);
	list_for_each_entry(key, &keys, node) {
		status->keys++;
		if (!onsoc_master_alive(key->generation))
			status->stale_keys++;
		else if (!key->restorable)
			status->unwrapped_keys++;
	}
	status->keys_blocking_suspend = onsoc_master_has_sealed_copy() ? 0 : status->unwrapped_keys;
}

void onsoc_keys_refuse_unwrapped(bool refuse)
{
	guard(spinlock_irqsave)(&keys_lock);
	refusing_unwrapped = refuse;
}

void __init onsoc_keys_init(void)
{
	get_random_bytes(challenge, sizeof(challenge));
}
