/* SPDX-License-Identifier: MIT */
/*
 * Memory that onsoc.ko's pager protects. Link with libonsoc_memory.a.
 *
 * Sizes are rounded up to whole pages, and new memory is full of zeros. On
 * failure the result is NULL or -1, and errno is:
 *
 * ENOMEM	there is no such memory left, or the user has pinned their share
 * ENODEV	it needs SRAM, and onsoc.ko was given none
 * ENOENT	onsoc.ko is not loaded
 * ERANGE	options->frames is less than one instruction can need
 * EINVAL	the size is 0, or an option is unknown
 */
#ifndef ONSOC_MEMORY_H
#define ONSOC_MEMORY_H

#include <stddef.h>

#include <onsoc/ioctl.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Memory that is never plaintext in DRAM while the machine is locked. @options may be NULL. */
void *onsoc_memory_alloc(size_t size, const struct onsoc_options *options);

/*
 * SRAM that is never paged: for ONSOC_ONCHIP data, or libonsoc_aes's master key.
 * A child of fork() does not inherit it.
 */
void *onsoc_memory_pin(size_t size);

/* Wipes and frees either kind. */
int onsoc_memory_free(void *memory, size_t size);

#ifdef __cplusplus
}
#endif

#endif /* ONSOC_MEMORY_H */
