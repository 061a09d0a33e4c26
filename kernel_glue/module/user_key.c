// SPDX-License-Identifier: GPL-2.0-only
/* Maps a key that lies in user space. */

#include <linux/mm.h>
#include <linux/uaccess.h>
#include <linux/vmalloc.h>

#include "user_key.h"

int onsoc_user_key_map(struct onsoc_user_key *key, u64 address, size_t size)
{
	int count = DIV_ROUND_UP(offset_in_page(address) + size, PAGE_SIZE);
	u8 *mapping;

	if (address > ULONG_MAX || !access_ok(u64_to_user_ptr(address), size))
		return -EFAULT;
	key->count = pin_user_pages_fast((unsigned long)address & PAGE_MASK, count, 0, key->pages);
	if (key->count < 0)
		return -EFAULT;

	mapping = key->count == count ? vmap(key->pages, count, VM_MAP, PAGE_KERNEL) : NULL;
	if (!mapping) {
		unpin_user_pages(key->pages, key->count);
		return key->count == count ? -ENOMEM : -EFAULT;
	}
	key->bytes = mapping + offset_in_page(address);
	return 0;
}

void onsoc_user_key_unmap(struct onsoc_user_key *key)
{
	vunmap(PTR_ALIGN_DOWN(key->bytes, PAGE_SIZE));
	unpin_user_pages(key->pages, key->count);
}
