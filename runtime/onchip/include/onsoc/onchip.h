/* SPDX-License-Identifier: MIT */
/*
 * The on-chip stacks that -fonsoc-overflow=onchip runs on. A program links with
 * libonsoc_onchip.a. In the kernel, onsoc.ko exports the functions.
 */
#ifndef ONSOC_ONCHIP_H
#define ONSOC_ONCHIP_H

#ifdef __KERNEL__
#include <linux/types.h>
#else
#include <stddef.h>
#include <stdint.h>
#endif

#ifdef __cplusplus
extern "C" {
#endif

#define ONSOC_ONCHIP_ALIGNMENT 64

/*
 * The compiler calls these two, in pairs. Between them, a thread's signals or a
 * CPU's interrupts are masked. The result is NULL, on which the caller traps,
 * if there is no such memory. If others are using it, the call waits for them.
 * The caller wipes the memory before it gives it back.
 */
void *onsoc_onchip_acquire(size_t size);
void onsoc_onchip_release(void *memory, size_t size);

#ifdef __KERNEL__

/* The largest size that can be acquired. Check it when your module loads. */
size_t onsoc_onchip_stack_size(void);

#else

/*
 * By default, the memory is pinned from onsoc.ko at its first use. These say
 * where it comes from instead, and turn a trap into an error at start-up. Each
 * returns 0, or -1 with errno set. A child of fork() inherits none of it.
 */

/* Pins the memory now. errno is as for onsoc_memory_pin(). */
int onsoc_onchip_reserve(size_t size);

/*
 * Maps part of a character device, such as /dev/uio0, and locks the device
 * against other users of this library. errno is ENODEV for an ordinary file or
 * /dev/zero, which are DRAM, and EBUSY if the device is locked.
 */
int onsoc_onchip_use_device(const char *path, uint64_t offset, size_t size);

/* Takes your word that this memory is on the chip, and has no other user. */
int onsoc_onchip_use_memory(void *memory, size_t size);

#endif

#ifdef __cplusplus
}
#endif

#endif /* ONSOC_ONCHIP_H */
