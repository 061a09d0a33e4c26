/*===- aes_key.h - An AES key as it is kept in memory -----------------------===
 *
 * Shared by the library and by kernel code. docs/aes.md describes the wrapping.
 *
 *===----------------------------------------------------------------------===*/

#ifndef ONSOC_AES_KEY_H
#define ONSOC_AES_KEY_H

#ifdef __KERNEL__
#include <linux/types.h>
#else
#include <stddef.h>
#include <stdint.h>
#endif

#define ONSOC_AES_BLOCK_SIZE 16
#define ONSOC_AES_MASTER_SIZE 32
#define ONSOC_AES_SEED_SIZE 64

/* Set in the format of a pair of keys for XTS. */
#define ONSOC_AES_FORMAT_XTS 0x100

/* Holds nothing secret, and no pointer: it may be copied or stored. Every back
 * end reads what any other has wrapped under the same master key. */
struct onsoc_aes_key {
  uint8_t nonce[16];
  uint8_t check[16];
  uint8_t wrapped[64];
  /* The size of one AES key (16, 24 or 32), plus ONSOC_AES_FORMAT_XTS. */
  uint32_t format;
};

#endif /* ONSOC_AES_KEY_H */
