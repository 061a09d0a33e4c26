/* SPDX-License-Identifier: GPL-2.0-only */
/* What madvise() and mremap() cannot do to a PFN mapping. <onsoc/ioctl.h> describes each. */
#ifndef ONSOC_PAGER_ADVICE_H
#define ONSOC_PAGER_ADVICE_H

#include <linux/types.h>

/* Page-aligned addresses in the current process. */
struct onsoc_span {
	unsigned long start, end;
};

int onsoc_advice_extent(struct onsoc_span *span);
int onsoc_advice_protection(unsigned long address);
int onsoc_advice_discard(struct onsoc_span span);
int onsoc_advice_wipeonfork(struct onsoc_span span);
int onsoc_advice_dofork(struct onsoc_span span);
int onsoc_advice_inherit(struct onsoc_span from, struct onsoc_span to);

#endif /* ONSOC_PAGER_ADVICE_H */
