// SPDX-License-Identifier: GPL-2.0-only
/* The only code of the pager that reads a page's plaintext. onsoc-cc compiles it. */

#include <linux/errno.h>

#include "aegis.h"
#include "aes_backends.h"

#define CALL(name, routine)								\
	case ONSOC_BACKEND_##name:							\
		err = onsoc_aes_##name##_##routine(message->key, sram, out, in, message->size,	\
						   message->nonce, message->associated,	\
						   message->associated_size, tag);	\
		break;

#define ENCRYPT(name, usable) CALL(name, aegis_encrypt)
#define DECRYPT(name, usable) CALL(name, aegis_decrypt)

int onsoc_aegis_seal(ONSOC_OUTPUT void *out, ONSOC_OUTPUT u8 *tag, ONSOC_SECRET const void *in,
		     ONSOC_ONCHIP const u8 *sram, const struct onsoc_aegis *message)
{
	int err = -EINVAL;

	onsoc_irqs_mask();
	onsoc_touch(in);
	onsoc_touch(message->associated);
	switch (message->backend) {
	ONSOC_BACKENDS(ENCRYPT)
	}
	return err;
}

static __always_inline int decrypt(void *out, const u8 *tag, const void *in, const u8 *sram,
				   const struct onsoc_aegis *message)
{
	int err = -EINVAL;

	onsoc_irqs_mask();
	onsoc_touch(out);
	onsoc_touch(message->associated);
	switch (message->backend) {
	ONSOC_BACKENDS(DECRYPT)
	}
	return err;
}

int onsoc_aegis_open_to_frame(ONSOC_ONCHIP void *frame, const u8 *tag, const void *sealed,
			      ONSOC_ONCHIP const u8 *sram, const struct onsoc_aegis *message)
{
	return decrypt(frame, tag, sealed, sram, message);
}

int onsoc_aegis_open_in_place(ONSOC_SECRET ONSOC_OUTPUT void *page, const u8 *tag,
			      ONSOC_ONCHIP const u8 *sram, const struct onsoc_aegis *message)
{
	return decrypt(page, tag, page, sram, message);
}
