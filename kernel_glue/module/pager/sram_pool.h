/* SPDX-License-Identifier: GPL-2.0-only */
/* Frames in the SRAM that the module was given. */
#ifndef ONSOC_PAGER_SRAM_POOL_H
#define ONSOC_PAGER_SRAM_POOL_H

#include "pool.h"

extern const struct onsoc_pool onsoc_sram_pool;

#endif /* ONSOC_PAGER_SRAM_POOL_H */
