// SPDX-License-Identifier: GPL-2.0-only
/*
 * The crypto API drivers: each mode once for real keys, and once for wrapped
 * ones. They are asynchronous because a request may have to change CPU or wait.
 */

#include <crypto/aes.h>
#include <linux/fips.h>
#include <linux/module.h>

#include "backlog.h"
#include "drivers.h"

/* Off by default: nobody can supply such users' keys again if the master key is lost. */
static bool outrank;
module_param(outrank, bool, 0444);
MODULE_PARM_DESC(outrank, "Serve users of plain \"aes\" too (default: off)");

struct driver {
	struct skcipher_alg alg;
	enum onsoc_routine encrypt, decrypt;
};

static const struct driver *driver_of(struct crypto_skcipher *tfm)
{
	return container_of(crypto_skcipher_alg(tfm), struct driver, alg);
}

static bool is_xts(struct crypto_skcipher *tfm)
{
	return driver_of(tfm)->encrypt == ONSOC_XTS_ENCRYPT;
}

/* The rules of xts_verify_key(), which would read the key with interrupts on. */
static int check_xts_key(struct crypto_skcipher *tfm, const u8 *raw, unsigned int size)
{
	if (fips_enabled && size == 2 * AES_KEYSIZE_192)
		return -EINVAL;
	if (fips_enabled || (crypto_skcipher_get_flags(tfm) & CRYPTO_TFM_REQ_FORBID_WEAK_KEYS))
		return onsoc_key_check_halves(raw, size);
	return 0;
}

static int set_raw_key(struct crypto_skcipher *tfm, const u8 *raw, unsigned int size)
{
	struct onsoc_key *key = crypto_skcipher_ctx(tfm);
	int err = is_xts(tfm) ? check_xts_key(tfm, raw, size) : 0;

	onsoc_key_clear(key);
	return err ?: onsoc_key_set_raw(key, raw, size, is_xts(tfm));
}

static int set_wrapped_key(struct crypto_skcipher *tfm, const u8 *wrapped, unsigned int size)
{
	return onsoc_key_set_wrapped(crypto_skcipher_ctx(tfm), wrapped, size, is_xts(tfm));
}

static int submit(struct skcipher_request *req, enum onsoc_routine routine)
{
	struct crypto_skcipher *tfm = crypto_skcipher_reqtfm(req);

	if (is_xts(tfm) ? req->cryptlen < AES_BLOCK_SIZE :
			  req->cryptlen % crypto_skcipher_blocksize(tfm))
		return -EINVAL;
	onsoc_request_start(req, routine, 0);
	return onsoc_backlog_submit(req);
}

static int encrypt(struct skcipher_request *req)
{
	return submit(req, driver_of(crypto_skcipher_reqtfm(req))->encrypt);
}

static int decrypt(struct skcipher_request *req)
{
	return submit(req, driver_of(crypto_skcipher_reqtfm(req))->decrypt);
}

static int init_tfm(struct crypto_skcipher *tfm)
{
	crypto_skcipher_set_reqsize(tfm, sizeof(struct onsoc_request));
	return 0;
}

static void exit_tfm(struct crypto_skcipher *tfm)
{
	onsoc_key_clear(crypto_skcipher_ctx(tfm));
}

#define DRIVER(mode, cipher, set_key, min_key, max_key, block, iv, forward, backward) {	\
	.alg = {									\
		.base.cra_name		= mode "(" cipher ")",				\
		.base.cra_driver_name	= mode "-" cipher "-onsoc",			\
		.base.cra_priority	= ONSOC_PRIORITY,				\
		.base.cra_flags		= CRYPTO_ALG_ASYNC,				\
		.base.cra_blocksize	= block,					\
		.base.cra_ctxsize	= sizeof(struct onsoc_key),			\
		.base.cra_module	= THIS_MODULE,					\
		.min_keysize		= min_key,					\
		.max_keysize		= max_key,					\
		.ivsize			= iv,						\
		.chunksize		= AES_BLOCK_SIZE,				\
		.init			= init_tfm,					\
		.exit			= exit_tfm,					\
		.setkey			= set_key,					\
		.encrypt		= encrypt,					\
		.decrypt		= decrypt,					\
	},										\
	.encrypt = forward,								\
	.decrypt = backward,								\
}

#define DRIVERS(mode, keys, ...)							\
	DRIVER(mode, "aes", set_raw_key,						\
	       (keys) * AES_MIN_KEY_SIZE, (keys) * AES_MAX_KEY_SIZE, __VA_ARGS__),	\
	DRIVER(mode, ONSOC_WRAPPED_CIPHER, set_wrapped_key,				\
	       ONSOC_WRAPPED_KEY_SIZE, ONSOC_WRAPPED_KEY_SIZE, __VA_ARGS__)

static struct driver drivers[] = {
	/*     mode  keys block           IV              routines */
	DRIVERS("ecb", 1, AES_BLOCK_SIZE, 0,              ONSOC_ECB_ENCRYPT, ONSOC_ECB_DECRYPT),
	DRIVERS("cbc", 1, AES_BLOCK_SIZE, AES_BLOCK_SIZE, ONSOC_CBC_ENCRYPT, ONSOC_CBC_DECRYPT),
	DRIVERS("ctr", 1, 1,              AES_BLOCK_SIZE, ONSOC_CTR,         ONSOC_CTR),
	DRIVERS("xts", 2, AES_BLOCK_SIZE, AES_BLOCK_SIZE, ONSOC_XTS_ENCRYPT, ONSOC_XTS_DECRYPT),
};

static bool is_offered(const struct driver *driver)
{
	return outrank || driver->alg.setkey == set_wrapped_key;
}

static void unregister_first(int count)
{
	while (count--) {
		if (is_offered(&drivers[count]))
			crypto_unregister_skcipher(&drivers[count].alg);
	}
}

bool onsoc_drivers_outrank(void)
{
	return outrank;
}

void onsoc_drivers_status(struct onsoc_status *status)
{
	if (outrank)
		status->flags |= ONSOC_STATUS_OUTRANKS;
}

int __init onsoc_drivers_init(void)
{
	for (int i = 0; i < ARRAY_SIZE(drivers); i++) {
		int err = is_offered(&drivers[i]) ? crypto_register_skcipher(&drivers[i].alg) : 0;

		if (err) {
			unregister_first(i);
			return err;
		}
	}
	return 0;
}

void onsoc_drivers_exit(void)
{
	unregister_first(ARRAY_SIZE(drivers));
}
