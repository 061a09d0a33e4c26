// The C library is known by name, however it is linked in.
// TARGETS: all riscv64
// RUN: clang %target -O2 -fstack-protector-all -c %s -o %t.o
// RUN: clang %target %link %t.o -o %t.dynamic
// RUN: clang %target %link -static %t.o -o %t.static
// RUN: not onsoc-verify --allow=call,residue --entry 'copy(public*, public*, public, output*, secret*)' \
// RUN:   --entry 'copy(public*, secret*, public)' %t.o %t.dynamic %t.static | FileCheck %s

// CHECK-COUNT-3: copy: proved
// CHECK-COUNT-3: store: a secret is written to DRAM
// CHECK: 6 functions: 3 proved, 3 leaking, 0 unknown

#include <string.h>

void copy(char *To, const char *From, size_t Size, char *Out, const char *Key) {
  memcpy(To, From, Size);
  *Out = *Key;
}

int main(void) { return 0; }
