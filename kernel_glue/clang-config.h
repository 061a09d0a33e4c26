/* SPDX-License-Identifier: MIT */
/*
 * onsoc.mk includes this after the kernel's configuration, to turn off the gcc
 * features that the kernel does not use with clang. None changes the ABI.
 */
#undef CONFIG_CC_HAS_NAMED_AS
#undef CONFIG_USE_X86_SEG_SUPPORT
