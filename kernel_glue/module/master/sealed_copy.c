// SPDX-License-Identifier: GPL-2.0-only
/*
 * A copy of the master key that may lie in DRAM, because it is encrypted under a
 * sealing key that only the user can supply again.
 *
 * The sealing key stands in for the master key of the AES routines. A fresh AES-256
 * key is derived under it, and encrypts the store's bytes once, in CTR mode. That
 * key's check rejects a wrong sealing key, and the test key a damaged copy.
 */

#include <linux/cpu.h>
#include <linux/random.h>

#include "backend.h"
#include "master.h"
#include "master/call.h"
#include "master/holders.h"
#include "master/idle.h"
#include "master/install.h"
#include "store/store.h"

struct sealed_copy {
	struct onsoc_aes_key key;
	u8 ciphertext[sizeof(struct onsoc_transit)];
};

/* Belongs to onsoc_master_mutex. */
static struct sealed_copy current_copy;

/* A key in memory is encrypted where it is. One in registers has to go through the transit. */
static u8 *plaintext(void)
{
	return onsoc_store->address() ?: (u8 *)onsoc_transit;
}

static int apply_stream(u8 *out, const u8 *in, const struct sealed_copy *copy,
			const u8 *sealing_key)
{
	u8 counter[ONSOC_AES_BLOCK_SIZE] = {};
	const struct onsoc_call call = {
		.routine = ONSOC_CTR, .key = &copy->key, .out = out, .in = in, .iv = counter,
		.size = onsoc_store->address() ? ONSOC_AES_MASTER_SIZE : sizeof(*onsoc_transit),
	};

	return onsoc_backend_call(&call, sealing_key);
}

struct sealing {
	struct onsoc_call call;
	const u8 *sealing_key;
	u8 seed[ONSOC_AES_SEED_SIZE];
};

static int encrypt_here(const struct onsoc_call *call, const u8 *address,
			enum onsoc_backend backend)
{
	const struct sealing *sealing = container_of(call, struct sealing, call);
	struct sealed_copy *copy = call->out;
	const struct onsoc_call derive = {
		.routine = ONSOC_DERIVE, .out = &copy->key, .in = sealing->seed,
	};
	int err;

	err = onsoc_test_key_check() ?: onsoc_backend_call(&derive, sealing->sealing_key);
	if (err)
		return err;
	if (!address)
		onsoc_move_master_key(onsoc_transit, NULL, ONSOC_TRANSIT_SEND);
	err = apply_stream(copy->ciphertext, plaintext(), copy, sealing->sealing_key);
	onsoc_transit_wipe();
	return err;
}

int onsoc_master_make_sealed_copy(const u8 *sealing_key)
{
	struct sealed_copy copy = {};
	struct sealing sealing = {
		.call = { .run = encrypt_here, .out = &copy }, .sealing_key = sealing_key,
	};
	int err;

	get_random_bytes(sealing.seed, sizeof(sealing.seed));
	guard(mutex)(&onsoc_master_mutex);
	err = onsoc_master_call_anywhere(&sealing.call, onsoc_master_generation());
	if (err)
		return err;
	current_copy = copy;
	onsoc_holders_set_sealed_copy(true);
	memzero_explicit(&copy, sizeof(copy));
	memzero_explicit(sealing.seed, sizeof(sealing.seed));
	return 0;
}

void onsoc_master_forget_sealed_copy(void)
{
	guard(mutex)(&onsoc_master_mutex);
	onsoc_holders_set_sealed_copy(false);
	memzero_explicit(&current_copy, sizeof(current_copy));
}

int onsoc_master_seal(void)
{
	guard(mutex)(&onsoc_master_mutex);
	if (!onsoc_master_has_sealed_copy())
		return -ENODATA;
	onsoc_holders_wipe();
	onsoc_idle_update();
	return 0;
}

static int decrypt_here(void *sealing_key)
{
	unsigned long flags = onsoc_section_begin();
	int err;

	onsoc_touch(plaintext());
	err = apply_stream(plaintext(), current_copy.ciphertext, &current_copy, sealing_key);
	if (!err && !onsoc_store->address())
		onsoc_move_master_key(onsoc_transit, NULL, ONSOC_TRANSIT_RECEIVE);
	onsoc_transit_wipe();
	if (!err && onsoc_test_key_check())
		err = -EBADMSG;
	if (err)
		onsoc_store->wipe();
	else
		onsoc_holders_join();
	onsoc_section_end(flags);
	return err;
}

int onsoc_master_unseal(const u8 *sealing_key)
{
	guard(onsoc_cpus_read_lock)();
	guard(mutex)(&onsoc_master_mutex);
	if (!onsoc_master_has_sealed_copy())
		return -ENODATA;
	return onsoc_install(decrypt_here, (void *)sealing_key);
}
