/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef ONSOC_PRIVATE_KEY_CALL_H
#define ONSOC_PRIVATE_KEY_CALL_H

#include <onsoc/ioctl.h>
#include <onsoc/secure_protocol.h>

#include "confined.h"

enum onsoc_private_operation { ONSOC_PRIVATE_WRAP, ONSOC_PRIVATE_SIGN, ONSOC_PRIVATE_EXCHANGE };

/* One call of a function of operations.h. @call.in is its message or its peer. */
struct onsoc_private_use {
	struct onsoc_call call;
	enum onsoc_private_operation operation;
	const struct onsoc_private_key *key;
	const u8 *raw;
	u32 user, algorithm;
};

/* For seal_key.c. Random, since a master key may outlast the module. */
extern u8 onsoc_seal_salt[ONSOC_TA_PRF_INPUT_SIZE];

/* As onsoc_confined_call(), it masks interrupts, and is given two buffers of @use again. */
int onsoc_private_call(u8 *out, const u8 *raw, const u8 *sram, const struct onsoc_private_use *use);

#endif /* ONSOC_PRIVATE_KEY_CALL_H */
