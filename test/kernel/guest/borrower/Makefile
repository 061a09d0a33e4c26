# SPDX-License-Identifier: GPL-2.0-only

obj-m := borrower.o
borrower-y := main.o mix.o

ONSOC_CONFINE := mix.o
ONSOC_CFLAGS := -fonsoc-overflow=onchip

include $(dir $(realpath $(lastword $(MAKEFILE_LIST))))../../../../kernel_glue/onsoc.mk
