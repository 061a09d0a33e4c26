# SPDX-License-Identifier: GPL-2.0-only

obj-m := tamper.o

glue := $(dir $(realpath $(lastword $(MAKEFILE_LIST))))../..
ccflags-y += -I$(glue)

include $(glue)/onsoc.mk
