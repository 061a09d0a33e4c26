/* SPDX-License-Identifier: MIT */
/* <onsoc/ioctl.h> as commit efe8761 released it, less its comments. Never change it. */
#ifndef ONSOC_IOCTL_H
#define ONSOC_IOCTL_H

#include <linux/ioctl.h>
#include <linux/types.h>

#define ONSOC_DEVICE_NAME	"onsoc"
#define ONSOC_DEVICE_PATH	"/dev/" ONSOC_DEVICE_NAME

#define ONSOC_WRAPPED_CIPHER	"onsoc_aes"
#define ONSOC_WRAPPED_KEY_SIZE	128

enum onsoc_store {
	ONSOC_STORE_REGISTERS,
	ONSOC_STORE_SRAM,
};

#define ONSOC_STATUS_OUTRANKS		(1 << 0)
#define ONSOC_STATUS_INIT_ON_FREE	(1 << 1)
#define ONSOC_STATUS_TIMED		(1 << 2)

struct onsoc_status {
	__u32 store;
	__u32 flags;
	char backend[16];
	__u32 online_cpus;
	__u32 cpus_with_key;
	__u32 keys;
	__u32 stale_keys;
	__u32 keys_blocking_suspend;
	__u32 waiting_requests;
	__u64 deferred_requests;
	__u64 master_key_losses;
	__u64 longest_irqs_off_ns;
	__u64 reserved[8];
};

#define ONSOC_WRAP_XTS		(1 << 0)

struct onsoc_wrap {
	__u64 key;
	__u32 key_size;
	__u32 flags;
	__u8 wrapped[ONSOC_WRAPPED_KEY_SIZE];
};

#define ONSOC_IOC_MAGIC		0xCE

#define ONSOC_IOC_STATUS	_IOR(ONSOC_IOC_MAGIC, 0xa0, struct onsoc_status)

#define ONSOC_IOC_WRAP		_IOWR(ONSOC_IOC_MAGIC, 0xa1, struct onsoc_wrap)

#define ONSOC_IOC_RESUME	_IO(ONSOC_IOC_MAGIC, 0xa2)

enum onsoc_integrity {
	ONSOC_INTEGRITY_BEST,
	ONSOC_INTEGRITY_NONE,
	ONSOC_INTEGRITY_TAGS,
	ONSOC_INTEGRITY_TREE,
};

#define ONSOC_OPTION_ALWAYS	(1 << 0)
#define ONSOC_OPTION_POPULATE	(1 << 1)
#define ONSOC_OPTION_PIN	(1 << 2)

#define ONSOC_OPTION_PROCESS	(1 << 3)

struct onsoc_options {
	__u32 flags;
	__u32 integrity;
	__u32 frames;
	__u32 reserved;
};

struct onsoc_range {
	__u64 address;
	__u64 size;
};

#define ONSOC_PAGER_LOCKED	(1 << 0)

struct onsoc_pager_status {
	__u32 flags;
	__u32 integrity;
	__u32 frames;
	__u32 free_frames;
	__u32 pinned_frames;
	__u32 fewest_frames;
	__u32 processes;
	__u32 waiting_faults;
	__u64 protected_bytes;
	__u64 plaintext_bytes;
	__u64 stray_bytes;
	__u64 metadata_bytes;
	__u64 faults;
	__u64 pages_sealed;
	__u64 pages_opened;
	__u64 damaged_pages;
	__u64 reserved[8];
};

#define ONSOC_IOC_PAGER_STATUS	_IOR(ONSOC_IOC_MAGIC, 0xa3, struct onsoc_pager_status)

#define ONSOC_IOC_CONFIGURE	_IOW(ONSOC_IOC_MAGIC, 0xa4, struct onsoc_options)

#define ONSOC_IOC_ADOPT		_IOW(ONSOC_IOC_MAGIC, 0xa5, struct onsoc_range)

#define ONSOC_IOC_DISCARD	_IOW(ONSOC_IOC_MAGIC, 0xa6, struct onsoc_range)

#define ONSOC_IOC_PROTECTION	_IOW(ONSOC_IOC_MAGIC, 0xa7, struct onsoc_range)

#define ONSOC_IOC_LOCK		_IO(ONSOC_IOC_MAGIC, 0xa8)
#define ONSOC_IOC_UNLOCK	_IO(ONSOC_IOC_MAGIC, 0xa9)

#endif
