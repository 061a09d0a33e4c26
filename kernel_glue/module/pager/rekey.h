/* SPDX-License-Identifier: GPL-2.0-only */
/* Starting again after the master key or the SRAM was lost. The exclusive lock is held. */
#ifndef ONSOC_PAGER_REKEY_H
#define ONSOC_PAGER_REKEY_H

/* Makes a key if there is none, and marks whatever was under an earlier one as lost. */
int onsoc_need_key(void);

/* Marks the pages that depend on the SRAM as lost, and makes it fit for use again. */
void onsoc_forget_sram(void);

#endif /* ONSOC_PAGER_REKEY_H */
