/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The two functions through which the module handles keys. Both mask
 * interrupts and leave them masked: call them inside onsoc_irqs_save().
 */
#ifndef ONSOC_CONFINED_H
#define ONSOC_CONFINED_H

#include <onsoc/aes_key.h>
#include <onsoc/irqs.h>

#include "arch.h"

/* The most data that one critical section, with interrupts off, may process. */
#define ONSOC_CHUNK_SIZE 4096

#define ONSOC_BACKEND_ID(name, usable) ONSOC_BACKEND_##name,

enum onsoc_backend {
	ONSOC_BACKENDS(ONSOC_BACKEND_ID)
};

enum onsoc_routine {
	ONSOC_WRAP,
	ONSOC_DERIVE,
	ONSOC_ECB_ENCRYPT,
	ONSOC_ECB_DECRYPT,
	ONSOC_CBC_ENCRYPT,
	ONSOC_CBC_DECRYPT,
	ONSOC_CTR,
	ONSOC_XTS_ENCRYPT,
	ONSOC_XTS_DECRYPT,
	ONSOC_GCM_HASH,
};

/*
 * One call of a routine of <onsoc/aes_backend.h>. ONSOC_WRAP reads a real key
 * of the given format from @in, and writes a struct onsoc_aes_key to @out.
 * ONSOC_DERIVE reads a seed instead. ONSOC_GCM_HASH has its piece at @iv.
 */
struct onsoc_call {
	/* If set, this is called instead of @routine, and may call several routines. */
	int (*run)(const struct onsoc_call *call, const u8 *sram, enum onsoc_backend backend);
	enum onsoc_routine routine;
	const struct onsoc_aes_key *key;
	void *out;
	const u8 *in;
	size_t size;
	u8 *iv;
	u32 first_block;
	u32 format;
};

/*
 * Makes @call, with the master key at @sram, or in the debug registers if that
 * is NULL. Needs onsoc_simd_begin(). The buffers of @call are passed again
 * because only a parameter can be declared an output. @chain is the IV of CBC,
 * which becomes ciphertext; the other modes' IVs are public.
 */
int onsoc_confined_call(void *out, const u8 *in, u8 *chain, const u8 *sram,
			const struct onsoc_call *call, enum onsoc_backend backend);

/* The master key on its way through DRAM, as the debug registers hold it. */
struct onsoc_transit {
	unsigned long words[ONSOC_KEY_REGISTERS];
};

enum onsoc_transit_step {
	ONSOC_TRANSIT_SEND,	/* From this CPU. */
	ONSOC_TRANSIT_RECEIVE,	/* To @sram, or else to this CPU. */
};

/* The caller wipes @transit afterwards. */
void onsoc_move_master_key(struct onsoc_transit *transit, u8 *sram,
			   enum onsoc_transit_step step);

#endif /* ONSOC_CONFINED_H */
