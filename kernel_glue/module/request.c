// SPDX-License-Identifier: GPL-2.0-only
/*
 * Splits a request into chunks, one for each critical section. skcipher_walk cannot
 * stop on one CPU and go on later on another, and it may allocate memory.
 */

#include <crypto/scatterwalk.h>
#include <linux/highmem.h>
#include <linux/sched.h>

#include "ghash.h"
#include "master.h"
#include "request.h"

#define BLOCK ONSOC_AES_BLOCK_SIZE

void onsoc_request_start(struct skcipher_request *req, enum onsoc_routine routine,
			 unsigned int skip)
{
	struct onsoc_request *state = skcipher_request_ctx(req);

	state->routine = routine;
	state->done = 0;
	state->src = (struct onsoc_cursor){ .entry = req->src, .offset = skip };
	state->dst = (struct onsoc_cursor){ .entry = req->dst, .offset = skip };
}

/* Moves to the entry that has the next byte. Returns how much of @size follows in its page. */
static unsigned int seek(struct onsoc_cursor *at, unsigned int size)
{
	while (at->offset >= at->entry->length) {
		at->offset -= at->entry->length;
		at->entry = sg_next(at->entry);
	}
	return min3(size, at->entry->length - at->offset,
		    (unsigned int)(PAGE_SIZE - offset_in_page(at->entry->offset + at->offset)));
}

static struct page *page_at(const struct onsoc_cursor *at)
{
	return sg_page(at->entry) + (at->entry->offset + at->offset) / PAGE_SIZE;
}

static u8 *map(const struct onsoc_cursor *at)
{
	return kmap_local_page(page_at(at)) + offset_in_page(at->entry->offset + at->offset);
}

static bool only_reads(const struct onsoc_request *state)
{
	return state->routine == ONSOC_GCM_HASH;
}

static int call(struct skcipher_request *req, u8 *out, const u8 *in, unsigned int size)
{
	const struct onsoc_request *state = skcipher_request_ctx(req);
	const struct onsoc_key *key = onsoc_request_key(req);
	const struct onsoc_call call = {
		.routine = state->routine, .key = &key->aes, .out = out, .in = in, .size = size,
		.iv = req->iv, .first_block = state->done / BLOCK,
	};

	if (only_reads(state))
		return onsoc_ghash_add((struct onsoc_ghash *)req->iv, key, in, size);
	return onsoc_master_call(&call, onsoc_key_generation(key));
}

static int crypt_in_place(struct skcipher_request *req, unsigned int size)
{
	struct onsoc_request *state = skcipher_request_ctx(req);
	u8 *in = map(&state->src);
	u8 *out = map(&state->dst);
	int err = call(req, out, in, size);

	kunmap_local(out);
	kunmap_local(in);
	if (!only_reads(state))
		flush_dcache_page(page_at(&state->dst));
	return err;
}

/* For a block that spans two scatterlist entries or pages. */
static int crypt_through_buffer(struct skcipher_request *req, unsigned int size)
{
	struct onsoc_request *state = skcipher_request_ctx(req);
	u8 buffer[2 * BLOCK];
	int err;

	scatterwalk_map_and_copy(buffer, state->src.entry, state->src.offset, size, 0);
	err = call(req, buffer, buffer, size);
	if (!err && !only_reads(state))
		scatterwalk_map_and_copy(buffer, state->dst.entry, state->dst.offset, size, 1);
	memzero_explicit(buffer, sizeof(buffer));
	return err;
}

/* The end of a request that must go in one call: XTS steals from its last whole block. */
static unsigned int tail_size(struct skcipher_request *req)
{
	const struct onsoc_request *state = skcipher_request_ctx(req);
	unsigned int partial = req->cryptlen % BLOCK;
	bool steals = state->routine == ONSOC_XTS_ENCRYPT || state->routine == ONSOC_XTS_DECRYPT;

	return partial && steals ? BLOCK + partial : partial;
}

static int crypt_chunk(struct skcipher_request *req)
{
	struct onsoc_request *state = skcipher_request_ctx(req);
	unsigned int left = req->cryptlen - state->done;
	unsigned int before_tail = left - tail_size(req);
	unsigned int size = min_t(unsigned int, left, ONSOC_CHUNK_SIZE);
	int err;

	size = seek(&state->dst, seek(&state->src, size));
	if (size < left)
		size = round_down(min(size, before_tail), BLOCK);

	if (size) {
		err = crypt_in_place(req, size);
	} else {
		size = before_tail ? BLOCK : left;
		err = crypt_through_buffer(req, size);
	}
	if (err)
		return err;

	state->done += size;
	state->src.offset += size;
	state->dst.offset += size;
	return 0;
}

int onsoc_request_continue(struct skcipher_request *req, bool may_sleep)
{
	const struct onsoc_request *state = skcipher_request_ctx(req);

	for (;;) {
		int err = crypt_chunk(req);

		if (err || state->done == req->cryptlen)
			return err;
		if (may_sleep)
			cond_resched();
	}
}
