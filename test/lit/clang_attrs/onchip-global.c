// An on-chip global goes in its own section, which a module cannot have.
// RUN: onsoc-cc -O2 -c %s -o %t.o
// RUN: llvm-objdump -t %t.o | FileCheck %s
// RUN: not onsoc-cc -D__KERNEL__ -c %s -o %t.o 2>&1 | FileCheck %s --check-prefix=KERNEL

// CHECK-DAG: .onsoc.onchip {{.*}} sbox
// CHECK-DAG: .onsoc.onchip {{.*}} state
// KERNEL: error: a kernel module's globals are in DRAM

#include <onsoc.h>

static ONSOC_ONCHIP const unsigned char sbox[256] = {99, 124, 119};
ONSOC_ONCHIP unsigned char state;

void substitute(ONSOC_SECRET unsigned char byte) { state = sbox[byte ^ state]; }
