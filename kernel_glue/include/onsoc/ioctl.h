/* SPDX-License-Identifier: MIT */
/* The interface of /dev/onsoc. Every layout is the same on every architecture. */
#ifndef ONSOC_IOCTL_H
#define ONSOC_IOCTL_H

#include <linux/ioctl.h>
#include <linux/types.h>

#define ONSOC_DEVICE_NAME	"onsoc"

/* In place of "aes", as in xts(onsoc_aes): the cipher that takes a wrapped key. */
#define ONSOC_WRAPPED_CIPHER	"onsoc_aes"
#define ONSOC_WRAPPED_KEY_SIZE	128

enum onsoc_store {
	ONSOC_STORE_REGISTERS,
	ONSOC_STORE_SRAM,
};

#define ONSOC_STATUS_OUTRANKS		(1 << 0) /* Users of "aes" get our drivers. */
#define ONSOC_STATUS_INIT_ON_FREE	(1 << 1) /* The kernel wipes what it frees. */
#define ONSOC_STATUS_TIMED		(1 << 2) /* longest_irqs_off_ns is kept. */

struct onsoc_status {
	__u32 store;
	__u32 flags;
	char backend[16];
	__u32 online_cpus;
	__u32 cpus_with_key;	/* 0: the master key is lost. */
	__u32 keys;
	__u32 stale_keys;	/* Wrapped under a master key that was lost. */
	__u32 keys_blocking_suspend;
	__u32 waiting_requests;
	__u64 deferred_requests;
	__u64 master_key_losses;
	__u64 longest_irqs_off_ns;
	__u64 reserved[8];
};

#define ONSOC_WRAP_XTS		(1 << 0) /* The key is a pair, for XTS. */

struct onsoc_wrap {
	__u64 key;		/* The address of the real key. */
	__u32 key_size;
	__u32 flags;
	__u8 wrapped[ONSOC_WRAPPED_KEY_SIZE];	/* The result. */
};

#define ONSOC_IOC_MAGIC		0xCE

#define ONSOC_IOC_STATUS	_IOR(ONSOC_IOC_MAGIC, 0xa0, struct onsoc_status)

/*
 * Wraps a key, and revives every stale copy of it that is in use. Fails with
 * ENOKEY while the master key is lost. Needs CAP_SYS_ADMIN.
 */
#define ONSOC_IOC_WRAP		_IOWR(ONSOC_IOC_MAGIC, 0xa1, struct onsoc_wrap)

/*
 * Gives the master key to every CPU that lacks it, after making a new one if
 * none has it. Needs CAP_SYS_ADMIN.
 */
#define ONSOC_IOC_RESUME	_IO(ONSOC_IOC_MAGIC, 0xa2)

#endif /* ONSOC_IOCTL_H */
