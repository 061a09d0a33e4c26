/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef ONSOC_GCM_H
#define ONSOC_GCM_H

int onsoc_gcm_init(void);
void onsoc_gcm_exit(void);

#endif /* ONSOC_GCM_H */
