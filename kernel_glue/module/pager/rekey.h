/* SPDX-License-Identifier: GPL-2.0-only */
/* The pager's first key, and a new one after the master key was lost. */
#ifndef ONSOC_PAGER_REKEY_H
#define ONSOC_PAGER_REKEY_H

/* Makes a key if there is none, and marks whatever was under an earlier one as lost. */
int onsoc_need_key(void);

#endif /* ONSOC_PAGER_REKEY_H */
