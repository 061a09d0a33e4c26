/* SPDX-License-Identifier: GPL-2.0-only */
/* The places that can hold the master key. To add one, list it in store.c. */
#ifndef ONSOC_STORE_STORE_H
#define ONSOC_STORE_STORE_H

#include <onsoc/ioctl.h>

struct onsoc_store_ops {
	enum onsoc_store id;
	/* Its value of the parameter `store`, and its name in the log. */
	const char *name, *description;
	/* Each CPU has a copy of its own, which it loses when it powers down. */
	bool per_cpu;
	/* The ONSOC_STATUS_ flags that hold while it is open. */
	u32 status_flags;

	int (*open)(void);
	void (*close)(void);
	/* The key's address, or NULL if the AES routines are to read the debug registers. */
	u8 *(*address)(void);
	/* Overwrites this CPU's copy, or the shared one. Takes no lock, so a panic may call it. */
	void (*wipe)(void);
	/* Optional. Reserves room on each online CPU that has none. Needs cpus_read_lock(). */
	int (*reserve)(void);
	/* Optional. Checks that the store keeps what is written, and destroys what it holds. */
	int (*test)(void);
};

extern const struct onsoc_store_ops onsoc_register_store, onsoc_sram_store;

/* The store in use, once onsoc_store_open() has chosen it by the module's parameters. */
extern const struct onsoc_store_ops *onsoc_store;

int onsoc_store_open(void);

#endif /* ONSOC_STORE_STORE_H */
