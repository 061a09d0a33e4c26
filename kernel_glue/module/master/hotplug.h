/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef ONSOC_MASTER_HOTPLUG_H
#define ONSOC_MASTER_HOTPLUG_H

int onsoc_hotplug_init(void);
void onsoc_hotplug_exit(void);

#endif /* ONSOC_MASTER_HOTPLUG_H */
