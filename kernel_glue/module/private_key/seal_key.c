// SPDX-License-Identifier: GPL-2.0-only
/* The PRF of the master key and a salt. onsoc-cc compiles it. */

#include "master/prf.h"
#include "master/words.h"
#include "private_key/call.h"
#include "private_key/seal_key.h"

ONSOC_ONCHIP const u8 *onsoc_seal_sram;
u8 onsoc_seal_salt[ONSOC_TA_PRF_INPUT_SIZE];

unsigned __int128 onsoc_seal_key(void)
{
	u64 words[4];

	read_master_key(words, onsoc_seal_sram);
	prf(words, onsoc_seal_salt);
	return (unsigned __int128)words[1] << 64 | words[0];
}
