// SPDX-License-Identifier: GPL-2.0-only
/*
 * GCM. The kernel's template would keep the hash key in DRAM. Here each step is a
 * request under the key of our CTR driver, so it can change CPU or wait as any other.
 */

#include <crypto/aes.h>
#include <crypto/gcm.h>
#include <crypto/internal/aead.h>
#include <crypto/scatterwalk.h>
#include <linux/module.h>

#include "backlog.h"
#include "drivers.h"
#include "gcm.h"
#include "ghash.h"

struct gcm {
	struct crypto_skcipher *ctr;
};

/* Returns 0, an error, or -EINPROGRESS if step_done() will be called. */
typedef int (*gcm_step_t)(struct aead_request *req);

struct gcm_request {
	const gcm_step_t *next;
	u32 flags;
	/* The size of the message, without its tag. */
	unsigned int size;
	struct scatterlist *ciphertext;
	struct onsoc_ghash hash;
	u8 counter[AES_BLOCK_SIZE];
	__be64 lengths[2];
	struct scatterlist lengths_list;
	/* Serves each step in turn. Its context follows it. */
	struct skcipher_request step;
};

static struct crypto_skcipher *ctr_of(struct crypto_aead *tfm)
{
	return ((struct gcm *)crypto_aead_ctx(tfm))->ctr;
}

static unsigned int tag_size(struct aead_request *req)
{
	return crypto_aead_authsize(crypto_aead_reqtfm(req));
}

/* Once a step is under way elsewhere, the request is no longer ours to touch. */
static int take_steps(struct aead_request *req)
{
	struct gcm_request *state = aead_request_ctx(req);
	int err = 0;

	while (!err && *state->next)
		err = (*state->next++)(req);
	return err;
}

static void step_done(onsoc_completion_arg *arg, int err)
{
	struct aead_request *req = onsoc_completion_data(arg);
	struct gcm_request *state = aead_request_ctx(req);

	state->flags &= ~CRYPTO_TFM_REQ_MAY_SLEEP;
	err = err ?: take_steps(req);
	if (err != -EINPROGRESS)
		aead_request_complete(req, err);
}

static struct skcipher_request *new_step(struct aead_request *req)
{
	struct gcm_request *state = aead_request_ctx(req);

	skcipher_request_set_tfm(&state->step, ctr_of(crypto_aead_reqtfm(req)));
	skcipher_request_set_callback(&state->step, state->flags, step_done, req);
	return &state->step;
}

static int hash(struct aead_request *req, struct scatterlist *list, unsigned int skip,
		unsigned int size)
{
	struct gcm_request *state = aead_request_ctx(req);
	struct skcipher_request *step = new_step(req);

	skcipher_request_set_crypt(step, list, list, size, &state->hash);
	onsoc_request_start(step, ONSOC_GCM_HASH, skip);
	return onsoc_backlog_submit(step);
}

static int hash_associated(struct aead_request *req)
{
	return hash(req, req->src, 0, req->assoclen);
}

static int hash_ciphertext(struct aead_request *req)
{
	struct gcm_request *state = aead_request_ctx(req);

	return hash(req, state->ciphertext, req->assoclen, state->size);
}

static int hash_lengths(struct aead_request *req, const u8 *tag)
{
	struct gcm_request *state = aead_request_ctx(req);

	state->lengths[0] = cpu_to_be64((u64)req->assoclen * BITS_PER_BYTE);
	state->lengths[1] = cpu_to_be64((u64)state->size * BITS_PER_BYTE);
	sg_init_one(&state->lengths_list, state->lengths, sizeof(state->lengths));
	onsoc_ghash_end(&state->hash, req->iv, tag, tag_size(req));
	return hash(req, &state->lengths_list, 0, sizeof(state->lengths));
}

static int make_tag(struct aead_request *req)
{
	return hash_lengths(req, NULL);
}

static int append_tag(struct aead_request *req)
{
	struct gcm_request *state = aead_request_ctx(req);

	scatterwalk_map_and_copy(state->hash.state, req->dst, req->assoclen + state->size,
				 tag_size(req), 1);
	return 0;
}

static int check_tag(struct aead_request *req)
{
	struct gcm_request *state = aead_request_ctx(req);
	u8 tag[AES_BLOCK_SIZE];

	scatterwalk_map_and_copy(tag, req->src, req->assoclen + state->size, tag_size(req), 0);
	return hash_lengths(req, tag);
}

static int refuse_forgery(struct aead_request *req)
{
	struct gcm_request *state = aead_request_ctx(req);

	return state->hash.is_genuine ? 0 : -EBADMSG;
}

/* A request is too short for the counter to carry out of its last word. */
static int crypt(struct aead_request *req)
{
	struct gcm_request *state = aead_request_ctx(req);
	struct skcipher_request *step = new_step(req);

	memcpy(state->counter, req->iv, GCM_AES_IV_SIZE);
	put_unaligned_be32(2, state->counter + GCM_AES_IV_SIZE);
	skcipher_request_set_crypt(step, req->src, req->dst, state->size, state->counter);
	onsoc_request_start(step, ONSOC_CTR, req->assoclen);
	return onsoc_backlog_submit(step);
}

static int submit(struct aead_request *req, const gcm_step_t *steps, struct scatterlist *ciphertext,
		  unsigned int size)
{
	struct gcm_request *state = aead_request_ctx(req);

	state->next = steps;
	state->flags = req->base.flags;
	state->size = size;
	state->ciphertext = ciphertext;
	onsoc_ghash_start(&state->hash);
	return take_steps(req);
}

static int encrypt(struct aead_request *req)
{
	static const gcm_step_t steps[] = {
		hash_associated, crypt, hash_ciphertext, make_tag, append_tag, NULL
	};

	return submit(req, steps, req->dst, req->cryptlen);
}

/* The API has refused a request that is shorter than its tag. */
static int decrypt(struct aead_request *req)
{
	static const gcm_step_t steps[] = {
		hash_associated, hash_ciphertext, check_tag, refuse_forgery, crypt, NULL
	};

	return submit(req, steps, req->src, req->cryptlen - tag_size(req));
}

static int set_key(struct crypto_aead *tfm, const u8 *key, unsigned int size)
{
	return crypto_skcipher_setkey(ctr_of(tfm), key, size);
}

static int set_tag_size(struct crypto_aead *tfm, unsigned int size)
{
	return crypto_gcm_check_authsize(size);
}

static int init_with(struct crypto_aead *tfm, const char *ctr_driver)
{
	struct gcm *gcm = crypto_aead_ctx(tfm);

	gcm->ctr = crypto_alloc_skcipher(ctr_driver, 0, 0);
	if (IS_ERR(gcm->ctr))
		return PTR_ERR(gcm->ctr);
	crypto_aead_set_reqsize(tfm, sizeof(struct gcm_request) + sizeof(struct onsoc_request));
	return 0;
}

static int init_wrapped(struct crypto_aead *tfm)
{
	return init_with(tfm, "ctr-" ONSOC_WRAPPED_CIPHER "-onsoc");
}

static int init_raw(struct crypto_aead *tfm)
{
	return init_with(tfm, "ctr-aes-onsoc");
}

static void exit_tfm(struct crypto_aead *tfm)
{
	crypto_free_skcipher(ctr_of(tfm));
}

#define DRIVER(cipher, init_tfm) {					\
	.base.cra_name		= "gcm(" cipher ")",			\
	.base.cra_driver_name	= "gcm-" cipher "-onsoc",		\
	.base.cra_priority	= ONSOC_PRIORITY,			\
	.base.cra_flags		= CRYPTO_ALG_ASYNC,			\
	.base.cra_blocksize	= 1,					\
	.base.cra_ctxsize	= sizeof(struct gcm),			\
	.base.cra_module	= THIS_MODULE,				\
	.ivsize			= GCM_AES_IV_SIZE,			\
	.maxauthsize		= AES_BLOCK_SIZE,			\
	.chunksize		= AES_BLOCK_SIZE,			\
	.init			= init_tfm,				\
	.exit			= exit_tfm,				\
	.setkey			= set_key,				\
	.setauthsize		= set_tag_size,				\
	.encrypt		= encrypt,				\
	.decrypt		= decrypt,				\
}

static struct aead_alg drivers[] = {
	DRIVER(ONSOC_WRAPPED_CIPHER, init_wrapped),
	DRIVER("aes", init_raw),
};

static int count_offered(void)
{
	return onsoc_drivers_outrank() ? ARRAY_SIZE(drivers) : 1;
}

int __init onsoc_gcm_init(void)
{
	return crypto_register_aeads(drivers, count_offered());
}

void onsoc_gcm_exit(void)
{
	crypto_unregister_aeads(drivers, count_offered());
}
