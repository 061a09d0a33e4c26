/* SPDX-License-Identifier: GPL-2.0-only */
/* A kind of on-chip memory that frames can come from. */
#ifndef ONSOC_PAGER_POOL_H
#define ONSOC_PAGER_POOL_H

#include <linux/types.h>

/* One page of a pool. */
struct onsoc_pool_page {
	const struct onsoc_pool *pool;
	/* Cached, as programs see it. */
	void *memory;
	phys_addr_t physical;
	/* The pool's own. */
	void *private;
};

struct onsoc_pool {
	/* At load: fills in @page, but for its pool. -ENODEV once there is no more. */
	int (*acquire)(struct onsoc_pool_page *page);
	/* At unload. The page has been wiped. */
	void (*release)(struct onsoc_pool_page *page);
	/* Zeroes a page, and leaves no copy of its old contents. It must not allocate. */
	void (*wipe)(struct onsoc_pool_page *page);
};

#endif /* ONSOC_PAGER_POOL_H */
