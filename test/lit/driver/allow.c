// A waiver lets the file compile, and counts later only if it is repeated.
// RUN: not onsoc-cc -O2 -c %s -o %t.o
// RUN: not onsoc-cc -O2 -fonsoc-allow=branch -c %s -o %t.o
// RUN: onsoc-cc -O2 -fonsoc-allow=branch,store -c %s -o %t.o
// RUN: not onsoc-verify %t.o
// RUN: onsoc-verify --allow=store %t.o
// RUN: onsoc-cc -O2 '-DWAIVER=ONSOC_ALLOW("store")' -c %s -o %t.o
// RUN: onsoc-verify --allow=store:keep %t.o

// With no room, a waived function spills as any other.
// RUN: onsoc-cc -O2 -fonsoc-allow=store -DWORDS=100 -c %S/../llvm_pass/budget.c -o %t.o

// RUN: not onsoc-cc -fonsoc-allow=stores -c %s -o %t.o 2>&1 | FileCheck %s
// CHECK: error: -fonsoc-allow: 'stores' is not a rule; the rules are store,

#include <onsoc.h>

#ifndef WAIVER
#define WAIVER
#endif

WAIVER void keep(unsigned *cache, ONSOC_SECRET unsigned key) { *cache = key; }
