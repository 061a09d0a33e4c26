// SPDX-License-Identifier: GPL-2.0-only

#include "state.h"

struct onsoc_pager onsoc_pager = {
	.mutex = __MUTEX_INITIALIZER(onsoc_pager.mutex),
	.unlocked = __WAIT_QUEUE_HEAD_INITIALIZER(onsoc_pager.unlocked),
	.regions = LIST_HEAD_INIT(onsoc_pager.regions),
};
