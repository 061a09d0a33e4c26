/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef ONSOC_REQUEST_H
#define ONSOC_REQUEST_H

#include <crypto/internal/skcipher.h>

#include "confined.h"
#include "key.h"

/* A place in a scatterlist. The offset may lie beyond that entry. */
struct onsoc_cursor {
	struct scatterlist *entry;
	unsigned int offset;
};

/* A request's progress, from which any CPU can continue it. */
struct onsoc_request {
	struct onsoc_cursor src, dst;
	enum onsoc_routine routine;
	unsigned int done;
};

static inline struct onsoc_key *onsoc_request_key(struct skcipher_request *req)
{
	return crypto_skcipher_ctx(crypto_skcipher_reqtfm(req));
}

/*
 * The data begins after @skip bytes of each scatterlist. ONSOC_GCM_HASH writes none,
 * and takes a struct onsoc_ghash for an IV.
 */
void onsoc_request_start(struct skcipher_request *req, enum onsoc_routine routine,
			 unsigned int skip);

/* Works until the request is done, or onsoc_master_call() fails. It may be called again. */
int onsoc_request_continue(struct skcipher_request *req, bool may_sleep);

#endif /* ONSOC_REQUEST_H */
