// SPDX-License-Identifier: GPL-2.0-only
/*
 * Formats pages and tree nodes as CCM messages, with big-endian integers:
 *
 *   nonce            12 bytes: the counter (8), the level (1), zeros (3)
 *   associated data  14 bytes: the mapping ID (8), the index (6)
 */

#include <linux/random.h>

#include "ccm.h"
#include "cipher.h"
#include "master.h"
#include "sram.h"
#include "state.h"

#define LENGTH_SIZE		3
#define ASSOCIATED_SIZE		14
#define COUNTER_FLAGS		(LENGTH_SIZE - 1)
#define FIRST_BLOCK_FLAGS	(BIT(6) | (ONSOC_TAG_SIZE - 2) / 2 << 3 | COUNTER_FLAGS)
/* No run reaches it. It keeps a damaged counter from wrapping around. */
#define COUNTER_LIMIT		BIT_ULL(63)

static struct onsoc_aes_key pager_key;
static unsigned int key_generation;

/*
 * The last write counter. Rolling it back would repeat a nonce, so it is kept
 * twice where there is SRAM: an attacker may write DRAM, and SRAM may lose power.
 */
static struct onsoc_sram counter_on_chip;
static u64 counter_in_dram;
static bool counter_damaged;

enum operation { SEAL, OPEN, TAG, CHECK };

struct message {
	struct onsoc_call call;
	enum operation operation;
	u8 *tag;
	struct onsoc_ccm *ccm;
};

static void format(struct onsoc_ccm *ccm, const struct onsoc_label *label)
{
	u8 *first = ccm->blocks[0], *associated = ccm->blocks[1], *counter = ccm->blocks[2];
	const int length_at = ONSOC_AES_BLOCK_SIZE - LENGTH_SIZE;

	counter[0] = COUNTER_FLAGS;
	put_unaligned_be64(label->counter, counter + 1);
	counter[9] = label->level;

	memcpy(ccm->counter, counter, ONSOC_AES_BLOCK_SIZE);
	put_unaligned_be24(1, ccm->counter + length_at);

	memcpy(first, counter, ONSOC_AES_BLOCK_SIZE);
	first[0] = FIRST_BLOCK_FLAGS;
	put_unaligned_be24(ccm->size, first + length_at);

	put_unaligned_be16(ASSOCIATED_SIZE, associated);
	put_unaligned_be64(label->mapping_id, associated + 2);
	put_unaligned_be48(label->index, associated + 10);
}

static int run(const struct onsoc_call *call, const u8 *master, enum onsoc_backend backend)
{
	const struct message *message = container_of_const(call, struct message, call);
	struct onsoc_ccm *ccm = message->ccm;

	ccm->backend = backend;
	switch (message->operation) {
	case SEAL:
		return onsoc_ccm_seal(call->out, message->tag, call->in, master, ccm);
	case OPEN:
		if (call->out == call->in)
			return onsoc_ccm_open_in_place(call->out, message->tag, master, ccm);
		return onsoc_ccm_open_to_frame(call->out, message->tag, call->in, master, ccm);
	default:
		return onsoc_ccm_authenticate(message->tag, call->in, message->operation == CHECK,
					      master, ccm);
	}
}

static int perform(enum operation operation, const struct onsoc_label *label, void *out,
		   const void *in, size_t size, u8 *tag)
{
	struct onsoc_ccm ccm = { .key = &pager_key, .size = size };
	const struct message message = {
		.call = { .run = run, .out = out, .in = in },
		.operation = operation, .tag = tag, .ccm = &ccm,
	};

	onsoc_pager_assert_held();
	format(&ccm, label);
	return onsoc_master_call_anywhere(&message.call, key_generation);
}

int onsoc_cipher_seal(const struct onsoc_label *label, void *sealed, const void *plain, u8 *tag)
{
	return perform(SEAL, label, sealed, plain, PAGE_SIZE, tag);
}

int onsoc_cipher_open(const struct onsoc_label *label, void *plain, const void *sealed, u8 *tag)
{
	return perform(OPEN, label, plain, sealed, PAGE_SIZE, tag);
}

int onsoc_cipher_tag(const struct onsoc_label *label, const void *data, size_t size, u8 *tag)
{
	return perform(TAG, label, NULL, data, size, tag);
}

int onsoc_cipher_check(const struct onsoc_label *label, const void *data, size_t size, u8 *tag)
{
	return perform(CHECK, label, NULL, data, size, tag);
}

static void set_counter(u64 counter)
{
	counter_in_dram = counter;
	if (counter_on_chip.memory)
		*(u64 *)counter_on_chip.memory = counter;
}

/* The greater of the two copies. SRAM that has lost power may read as all ones. */
static u64 last_counter(void)
{
	u64 on_chip = counter_on_chip.memory ? *(u64 *)counter_on_chip.memory : counter_in_dram;

	onsoc_pager_assert_held();
	counter_damaged |= on_chip != counter_in_dram;
	return max(counter_in_dram, on_chip < COUNTER_LIMIT ? on_chip : 0);
}

u64 onsoc_cipher_fresh_counter(void)
{
	u64 last = last_counter();

	if (last >= COUNTER_LIMIT - 1)
		return 0;
	set_counter(last + 1);
	return last + 1;
}

bool onsoc_cipher_counter_damaged(void)
{
	last_counter();
	return counter_damaged;
}

void onsoc_cipher_restore_counter(void)
{
	set_counter(min(last_counter(), COUNTER_LIMIT - 1));
	counter_damaged = false;
}

bool onsoc_cipher_has_key(void)
{
	onsoc_pager_assert_held();
	return onsoc_master_alive(key_generation);
}

int onsoc_cipher_new_key(void)
{
	unsigned int generation = onsoc_master_generation();
	u8 seed[ONSOC_AES_SEED_SIZE];
	const struct onsoc_call derive = { .routine = ONSOC_DERIVE, .out = &pager_key, .in = seed };
	int err;

	onsoc_pager_assert_held();
	get_random_bytes(seed, sizeof(seed));
	err = onsoc_master_call_anywhere(&derive, generation);
	if (err)
		return err;
	key_generation = generation;
	set_counter(0);
	counter_damaged = false;
	return 0;
}

void __init onsoc_cipher_init(void)
{
	onsoc_sram_alloc(&counter_on_chip, sizeof(u64));
}

void onsoc_cipher_exit(void)
{
	if (counter_on_chip.memory)
		onsoc_sram_free(&counter_on_chip);
}
