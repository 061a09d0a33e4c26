// Just enough of the kernel's headers to build its Curve25519 in user space.

#ifndef ONSOC_EXAMPLE_LINUX_TYPES_H
#define ONSOC_EXAMPLE_LINUX_TYPES_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

typedef uint8_t u8;
typedef uint32_t u32;
typedef uint64_t u64;
typedef int32_t s32;
typedef int64_t s64;
#ifdef __SIZEOF_INT128__
typedef unsigned __int128 u128;
#endif

#undef __always_inline
#define __always_inline inline __attribute__((always_inline))
#define __aligned(bytes) __attribute__((aligned(bytes)))
#define noinline __attribute__((noinline))
#define __init
#define __initconst
#define __must_check
#define unlikely(condition) __builtin_expect(!!(condition), 0)
#define ARRAY_SIZE(array) (sizeof(array) / sizeof *(array))
#define IS_ENABLED(option) 0
#define KERN_CONT
#define printk printf
#define pr_err printf

#endif
