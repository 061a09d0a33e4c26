// SPDX-License-Identifier: GPL-2.0-only
/* The only code of the pager that reads a page's plaintext. onsoc-cc compiles it. */

#include <linux/errno.h>

#include "aes_backends.h"
#include "ccm.h"

#define CTR(name, usable)								\
	case ONSOC_BACKEND_##name:							\
		err = onsoc_aes_##name##_ctr(ccm->key, sram, out, in, ccm->size, ccm->counter); \
		break;

#define TAG(name, usable)								\
	case ONSOC_BACKEND_##name:							\
		err = onsoc_aes_##name##_ccm_tag(ccm->key, sram, tag, in, ccm->size,	\
						 ccm->blocks[0], check);		\
		break;

static __always_inline int apply_stream(void *out, const void *in, const u8 *sram,
					struct onsoc_ccm *ccm)
{
	int err = -EINVAL;

	switch (ccm->backend) {
	ONSOC_BACKENDS(CTR)
	}
	return err;
}

static __always_inline int make_or_check_tag(u8 *tag, const void *in, bool check, const u8 *sram,
					     struct onsoc_ccm *ccm)
{
	int err = -EINVAL;

	if (!tag)
		return 0;
	switch (ccm->backend) {
	ONSOC_BACKENDS(TAG)
	}
	return err;
}

int onsoc_ccm_seal(ONSOC_OUTPUT void *sealed, ONSOC_OUTPUT u8 *tag, ONSOC_SECRET const void *plain,
		   ONSOC_ONCHIP const u8 *sram, struct onsoc_ccm *ccm)
{
	onsoc_irqs_mask();
	onsoc_touch(plain);
	return make_or_check_tag(tag, plain, false, sram, ccm) ?:
	       apply_stream(sealed, plain, sram, ccm);
}

/* The tag is checked against the frame, so DRAM is read once, and cannot change in between. */
int onsoc_ccm_open_to_frame(ONSOC_ONCHIP void *frame, ONSOC_OUTPUT u8 *tag, const void *sealed,
			    ONSOC_ONCHIP const u8 *sram, struct onsoc_ccm *ccm)
{
	onsoc_irqs_mask();
	onsoc_touch(frame);
	return apply_stream(frame, sealed, sram, ccm) ?:
	       make_or_check_tag(tag, frame, true, sram, ccm);
}

int onsoc_ccm_open_in_place(ONSOC_SECRET ONSOC_OUTPUT void *page, ONSOC_OUTPUT u8 *tag,
			    ONSOC_ONCHIP const u8 *sram, struct onsoc_ccm *ccm)
{
	onsoc_irqs_mask();
	return apply_stream(page, page, sram, ccm) ?: make_or_check_tag(tag, page, true, sram, ccm);
}

int onsoc_ccm_authenticate(ONSOC_OUTPUT u8 *tag, const void *data, bool check,
			   ONSOC_ONCHIP const u8 *sram, struct onsoc_ccm *ccm)
{
	onsoc_irqs_mask();
	return make_or_check_tag(tag, data, check, sram, ccm);
}
