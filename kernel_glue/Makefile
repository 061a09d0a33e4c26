# SPDX-License-Identifier: GPL-2.0-only
#
# After ./dev build: make -C kernel_glue [KDIR=/lib/modules/RELEASE/build] [LLVM=1]

obj-m := onsoc.o

ONSOC_CONFINE = module/confined.o module/pager/aegis.o $(ONSOC_AES_OBJECTS)
ONSOC_WAIVE := store:onsoc_move_master_key

pager := adopt advice cipher copies counters device exec_guard fault frames lifetime \
	 lock map mapping page pager pin process quota region rekey reopen replacement sealers \
	 sleep sram_pool state tree trunk turn way_pool window

master := call holders hotplug idle install master sealed_copy
lock := cache census folios lock pipes shared stash tasks threads $(if $(CONFIG_NET),sockets)
store := kvm on_chip registers store

core := main backend backlog control drivers essiv gcm ghash key request seal shutdown \
	sram stacks suspend user_key $(master:%=master/%) $(store:%=store/%) $(lock:%=lock/%)

core += $(if $(CONFIG_CACHE_L2X0),ways/lockdown)

# The secure world is OP-TEE on AArch64. X25519 needs the vector registers to fit.
ifneq ($(and $(CONFIG_ARM64),$(CONFIG_OPTEE)),)
core += $(addprefix secure/,code device session ta)
ONSOC_CONFINE += module/secure/session_key.o
CFLAGS_REMOVE_module/secure/session_key.o := -mgeneral-regs-only
endif

# Private keys overflow to a sealed stack, which needs the vector registers.
ifneq ($(CONFIG_64BIT),)
core += private_key/device
ONSOC_CONFINE += module/private_key/call.o module/private_key/operations.o
sealing-$(CONFIG_X86_64) := -msse2 -maes -mrdrnd
ONSOC_CFLAGS_module/private_key/operations.o := -fonsoc-overflow=sealed $(sealing-y)
CFLAGS_REMOVE_module/private_key/operations.o := -mgeneral-regs-only -mno-sse -mno-sse2 -msoft-float
endif

# Few Arm CPUs have a generator, so there that stack's key comes from the master key.
ifneq ($(CONFIG_ARM64),)
ONSOC_CONFINE += module/private_key/seal_key.o
CFLAGS_REMOVE_module/private_key/seal_key.o := -mgeneral-regs-only
endif

onsoc-y = $(core:%=module/%.o) $(pager:%=module/pager/%.o) $(ONSOC_CONFINE)

ccflags-y += -I$(src)/module -include $(src)/module/compat.h
ccflags-y += -D'pr_fmt(fmt)=KBUILD_MODNAME ": " fmt'

include $(dir $(lastword $(MAKEFILE_LIST)))onsoc.mk
