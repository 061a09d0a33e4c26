// SPDX-License-Identifier: MIT
// Where a program gets on-chip memory. Failure gives NULL, and sets errno.

#ifndef ONSOC_ONCHIP_SOURCES_H
#define ONSOC_ONCHIP_SOURCES_H

#include <stddef.h>
#include <stdint.h>

#pragma GCC visibility push(hidden)
void *onsoc_onchip_map_pinned(size_t size);
void *onsoc_onchip_map_device(const char *path, uint64_t offset, size_t size);
#pragma GCC visibility pop

#endif
