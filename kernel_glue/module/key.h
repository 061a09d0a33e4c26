/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef ONSOC_KEY_H
#define ONSOC_KEY_H

#include <linux/list.h>

#include <onsoc/aes_key.h>
#include <onsoc/ioctl.h>

/* What ONSOC_IOC_WRAP returns, and what onsoc_aes takes as its key. */
struct onsoc_wrapped_key {
	char magic[12];
	struct onsoc_aes_key aes;
	/* A random block encrypted with the real key. It identifies that under any master key. */
	u8 fingerprint[ONSOC_AES_BLOCK_SIZE];
};

static_assert(sizeof(struct onsoc_wrapped_key) == ONSOC_WRAPPED_KEY_SIZE);

/* The context of one cipher instance. All zeros until it is first set. */
struct onsoc_key {
	struct list_head node;
	struct onsoc_wrapped_key given;
	/* Starts as given.aes, and is wrapped anew after the master key was lost. */
	struct onsoc_aes_key aes;
	/* The generation of the master key that wraps @aes; 0 if there is no key. */
	unsigned int generation;
	/* The key was set wrapped, so `onsocctl resume` can restore it, and I/O may wait. */
	bool restorable;
	bool was_set;
};

void onsoc_keys_init(void);
void onsoc_keys_status(struct onsoc_status *status);

/* Makes onsoc_key_set_raw() fail with -EBUSY, while a sleep may lose the master key. */
void onsoc_keys_refuse_unwrapped(bool refuse);

/* Wraps @raw, and restores the stale keys in use that were made from it. */
int onsoc_keys_restore(struct onsoc_wrapped_key *wrapped, const u8 *raw, size_t size, bool xts);

int onsoc_key_set_raw(struct onsoc_key *key, const u8 *raw, size_t size, bool xts);
int onsoc_key_set_wrapped(struct onsoc_key *key, const u8 *wrapped, size_t size, bool xts);
void onsoc_key_clear(struct onsoc_key *key);

/* -EINVAL if the halves of an XTS key are equal. */
int onsoc_key_check_halves(const u8 *raw, size_t size);

/* Read this before key->aes. */
static inline unsigned int onsoc_key_generation(const struct onsoc_key *key)
{
	return smp_load_acquire(&key->generation); /* Pairs with install(). */
}

#endif /* ONSOC_KEY_H */
