/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef ONSOC_ESSIV_H
#define ONSOC_ESSIV_H

int onsoc_essiv_init(void);
void onsoc_essiv_exit(void);

#endif /* ONSOC_ESSIV_H */
