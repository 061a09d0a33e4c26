/* SPDX-License-Identifier: GPL-2.0-only */
/* A key in the caller's own pages. Confined code reads it there, so the kernel makes no copy. */
#ifndef ONSOC_USER_KEY_H
#define ONSOC_USER_KEY_H

#include <linux/mm_types.h>

struct onsoc_user_key {
	const u8 *bytes;
	struct page *pages[2];
	int count;
};

/* @size is at most a page. */
int onsoc_user_key_map(struct onsoc_user_key *key, u64 address, size_t size);
void onsoc_user_key_unmap(struct onsoc_user_key *key);

#endif /* ONSOC_USER_KEY_H */
