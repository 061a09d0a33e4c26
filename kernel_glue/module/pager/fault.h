/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef ONSOC_PAGER_FAULT_H
#define ONSOC_PAGER_FAULT_H

#include <linux/mm.h>

vm_fault_t onsoc_fault(struct vm_fault *vmf);

/* A write to a page that is mapped for reading. */
vm_fault_t onsoc_first_write(struct vm_fault *vmf);

#endif /* ONSOC_PAGER_FAULT_H */
