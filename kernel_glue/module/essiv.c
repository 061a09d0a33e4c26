// SPDX-License-Identifier: GPL-2.0-only
/*
 * CBC with ESSIV: the IV is first encrypted under the hash of the key. The kernel's
 * template would hash the wrapped key, and keep the result's round keys in DRAM. Here
 * the user wraps the hash too, and both steps are requests to our own drivers.
 */

#include <crypto/aes.h>
#include <crypto/internal/skcipher.h>
#include <linux/module.h>
#include <linux/scatterlist.h>

#include <onsoc/ioctl.h>

#include "essiv.h"

struct essiv {
	struct crypto_skcipher *data, *iv;
};

struct essiv_request {
	int (*crypt)(struct skcipher_request *req);
	struct scatterlist iv_list;
	/* The caller's IV may be where a scatterlist cannot point. */
	u8 iv[AES_BLOCK_SIZE];
	/* Serves each step in turn. Its context follows it. */
	struct skcipher_request step;
};

static struct essiv *essiv_of(struct skcipher_request *req)
{
	return crypto_skcipher_ctx(crypto_skcipher_reqtfm(req));
}

static int set_key(struct crypto_skcipher *tfm, const u8 *key, unsigned int size)
{
	struct essiv *essiv = crypto_skcipher_ctx(tfm);

	return crypto_skcipher_setkey(essiv->data, key, size / 2) ?:
	       crypto_skcipher_setkey(essiv->iv, key + size / 2, size / 2);
}

static int crypt_data(struct skcipher_request *req, u32 flags)
{
	struct essiv_request *state = skcipher_request_ctx(req);

	memcpy(req->iv, state->iv, AES_BLOCK_SIZE);
	memzero_explicit(state->iv, AES_BLOCK_SIZE);
	skcipher_request_set_tfm(&state->step, essiv_of(req)->data);
	skcipher_request_set_callback(&state->step, flags, req->base.complete, req->base.data);
	skcipher_request_set_crypt(&state->step, req->src, req->dst, req->cryptlen, req->iv);
	return state->crypt(&state->step);
}

static void iv_done(onsoc_completion_arg *arg, int err)
{
	struct skcipher_request *req = onsoc_completion_data(arg);

	/* Our drivers' queue has no limit, so they never answer -EBUSY. */
	err = err ?: crypt_data(req, req->base.flags & ~CRYPTO_TFM_REQ_MAY_SLEEP);
	if (err != -EINPROGRESS)
		skcipher_request_complete(req, err);
}

static int submit(struct skcipher_request *req, int (*crypt)(struct skcipher_request *req))
{
	struct essiv_request *state = skcipher_request_ctx(req);

	state->crypt = crypt;
	memcpy(state->iv, req->iv, AES_BLOCK_SIZE);
	sg_init_one(&state->iv_list, state->iv, AES_BLOCK_SIZE);
	skcipher_request_set_tfm(&state->step, essiv_of(req)->iv);
	skcipher_request_set_callback(&state->step, req->base.flags, iv_done, req);
	skcipher_request_set_crypt(&state->step, &state->iv_list, &state->iv_list, AES_BLOCK_SIZE,
				   NULL);
	return crypto_skcipher_encrypt(&state->step) ?: crypt_data(req, req->base.flags);
}

static int encrypt(struct skcipher_request *req)
{
	return submit(req, crypto_skcipher_encrypt);
}

static int decrypt(struct skcipher_request *req)
{
	return submit(req, crypto_skcipher_decrypt);
}

static int init_tfm(struct crypto_skcipher *tfm)
{
	struct essiv *essiv = crypto_skcipher_ctx(tfm);

	essiv->data = crypto_alloc_skcipher("cbc(" ONSOC_WRAPPED_CIPHER ")", 0, 0);
	if (IS_ERR(essiv->data))
		return PTR_ERR(essiv->data);
	essiv->iv = crypto_alloc_skcipher("ecb(" ONSOC_WRAPPED_CIPHER ")", 0, 0);
	if (IS_ERR(essiv->iv)) {
		crypto_free_skcipher(essiv->data);
		return PTR_ERR(essiv->iv);
	}
	crypto_skcipher_set_reqsize(tfm, sizeof(struct essiv_request) +
					 max(crypto_skcipher_reqsize(essiv->data),
					     crypto_skcipher_reqsize(essiv->iv)));
	return 0;
}

static void exit_tfm(struct crypto_skcipher *tfm)
{
	struct essiv *essiv = crypto_skcipher_ctx(tfm);

	crypto_free_skcipher(essiv->iv);
	crypto_free_skcipher(essiv->data);
}

static struct skcipher_alg driver = {
	.base.cra_name		= ONSOC_ESSIV_CIPHER,
	.base.cra_driver_name	= "essiv-cbc-" ONSOC_WRAPPED_CIPHER "-onsoc",
	.base.cra_flags		= CRYPTO_ALG_ASYNC,
	.base.cra_blocksize	= AES_BLOCK_SIZE,
	.base.cra_ctxsize	= sizeof(struct essiv),
	.base.cra_module	= THIS_MODULE,
	.min_keysize		= 2 * ONSOC_WRAPPED_KEY_SIZE,
	.max_keysize		= 2 * ONSOC_WRAPPED_KEY_SIZE,
	.ivsize			= AES_BLOCK_SIZE,
	.init			= init_tfm,
	.exit			= exit_tfm,
	.setkey			= set_key,
	.encrypt		= encrypt,
	.decrypt		= decrypt,
};

int __init onsoc_essiv_init(void)
{
	return crypto_register_skcipher(&driver);
}

void onsoc_essiv_exit(void)
{
	crypto_unregister_skcipher(&driver);
}
