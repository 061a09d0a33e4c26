# SPDX-License-Identifier: GPL-2.0-only
#
# After ./dev build: make -C kernel_glue [KDIR=/lib/modules/RELEASE/build] [LLVM=1]

obj-m := onsoc.o

ONSOC_CONFINE = module/confined.o module/pager/aegis.o $(ONSOC_AES_OBJECTS)
ONSOC_WAIVE := store:onsoc_move_master_key

pager := adopt advice cipher copies counters device exec_guard fault frames leaves lifetime \
	 lock map mapping page pager pin process quota region rekey reopen replacement sealers \
	 sleep sram_pool state tree turn window

master := call holders hotplug idle install master sealed_copy
store := kvm on_chip registers store

core := main backend backlog control drivers essiv gcm ghash key request seal shutdown \
	sram stacks suspend user_key $(master:%=master/%) $(store:%=store/%)

onsoc-y = $(core:%=module/%.o) $(pager:%=module/pager/%.o) $(ONSOC_CONFINE)

ccflags-y += -I$(src)/module -include $(src)/module/compat.h
ccflags-y += -D'pr_fmt(fmt)=KBUILD_MODNAME ": " fmt'

include $(dir $(lastword $(MAKEFILE_LIST)))onsoc.mk
