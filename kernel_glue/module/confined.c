// SPDX-License-Identifier: GPL-2.0-only
/* The only C in the module that handles a key. onsoc-cc compiles it. */

#include <linux/errno.h>

#include "aes_backends.h"
#include "confined.h"

/* Every call is direct, so that the verifier can follow it. */
#define DEFINE_DISPATCH(name, usable)							\
static __always_inline int call_##name(void *out, const u8 *in, u8 *chain,		\
				       const u8 *sram, const struct onsoc_call *call)	\
{											\
	const struct onsoc_aes_key *key = call->key;					\
	u32 block = call->first_block;							\
	size_t size = call->size;							\
	u8 *iv = call->iv;								\
											\
	switch (call->routine) {							\
	case ONSOC_WRAP:								\
		onsoc_touch(in);							\
		return onsoc_aes_##name##_wrap(out, sram, in, call->format);		\
	case ONSOC_DERIVE:								\
		return onsoc_aes_##name##_derive(out, sram, call->in);			\
	case ONSOC_ECB_ENCRYPT:								\
		return onsoc_aes_##name##_ecb_encrypt(key, sram, out, in, size);	\
	case ONSOC_ECB_DECRYPT:								\
		return onsoc_aes_##name##_ecb_decrypt(key, sram, out, in, size);	\
	case ONSOC_CBC_ENCRYPT:								\
		return onsoc_aes_##name##_cbc_encrypt(key, sram, out, in, size, chain);	\
	case ONSOC_CBC_DECRYPT:								\
		return onsoc_aes_##name##_cbc_decrypt(key, sram, out, in, size, chain);	\
	case ONSOC_CTR:									\
		return onsoc_aes_##name##_ctr(key, sram, out, in, size, iv);		\
	case ONSOC_XTS_ENCRYPT:								\
		return onsoc_aes_##name##_xts_encrypt(key, sram, out, in, size, iv, block); \
	case ONSOC_XTS_DECRYPT:								\
		return onsoc_aes_##name##_xts_decrypt(key, sram, out, in, size, iv, block); \
	case ONSOC_GCM_HASH:								\
		return onsoc_aes_##name##_gcm_hash(key, sram, out, in, size, (void *)iv); \
	}										\
	return -EINVAL;									\
}

ONSOC_BACKENDS(DEFINE_DISPATCH)

#define DISPATCH(name, usable)								\
	case ONSOC_BACKEND_##name:							\
		err = call_##name(out, in, chain, sram, call);				\
		break;

int onsoc_confined_call(ONSOC_OUTPUT void *out, ONSOC_SECRET const u8 *in, ONSOC_OUTPUT u8 *chain,
			ONSOC_ONCHIP const u8 *sram, const struct onsoc_call *call,
			enum onsoc_backend backend)
{
	int err = -EINVAL;

	if (call->size > ONSOC_CHUNK_SIZE)
		return err;

	onsoc_irqs_mask();
	switch (backend) {
	ONSOC_BACKENDS(DISPATCH)
	}
	return err;
}

/*
 * The module's only waiver: no path but DRAM leads from the RNG to a register,
 * or from one CPU's registers to another's.
 */
ONSOC_ALLOW("store")
void onsoc_move_master_key(struct onsoc_transit *transit, ONSOC_ONCHIP u8 *sram,
			   enum onsoc_transit_step step)
{
	int i;

	onsoc_irqs_mask();
	if (step == ONSOC_TRANSIT_SEND) {
		for (i = 0; i < ONSOC_KEY_REGISTERS; i++) {
			ONSOC_SECRET unsigned long word = onsoc_read_key_register(i);

			transit->words[i] = word;
		}
		return;
	}

	for (i = 0; i < ONSOC_KEY_REGISTERS; i++) {
		ONSOC_SECRET unsigned long word = READ_ONCE(transit->words[i]);

		if (!sram)
			onsoc_write_key_register(i, word & ONSOC_KEY_REGISTER_BITS);
		else if (i < ONSOC_AES_MASTER_SIZE / sizeof(word))
			WRITE_ONCE(((unsigned long *)sram)[i], word);
	}
}
