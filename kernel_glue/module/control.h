/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef ONSOC_CONTROL_H
#define ONSOC_CONTROL_H

int onsoc_control_init(void);
void onsoc_control_exit(void);

#endif /* ONSOC_CONTROL_H */
