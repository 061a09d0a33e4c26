# SPDX-License-Identifier: GPL-2.0-only

obj-m := tamper.o
tamper-y := master.o pages.o power.o sram.o tasks.o

glue := $(dir $(realpath $(lastword $(MAKEFILE_LIST))))../../../../kernel_glue
ccflags-y += -I$(glue)/module

include $(glue)/onsoc.mk
