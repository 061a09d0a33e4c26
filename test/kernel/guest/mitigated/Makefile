# SPDX-License-Identifier: GPL-2.0-only

aes-$(CONFIG_X86_64) := aesni
aes-$(CONFIG_ARM64) := armv8_ce

obj-m := mitigated.o
ONSOC_CONFINE := confined.o onsoc_aes_$(aes-y).o
mitigated-y := ordinary.o $(ONSOC_CONFINE)

include $(dir $(realpath $(lastword $(MAKEFILE_LIST))))../../../../kernel_glue/onsoc.mk
