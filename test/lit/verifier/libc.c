// The C library is known by name, however it is linked in.
// TARGETS: all
// RUN: clang %target -O2 -fstack-protector-all -c %s -o %t.o
// RUN: clang %target %link %t.o -o %t.dynamic
// RUN: clang %target %link -static %t.o -o %t.static
// RUN: not onsoc-verify --entry 'copy(public*, public*, public, secret*) -> secret' \
// RUN:   --entry 'copy(public*, secret*, public, public*)' %t.o %t.dynamic %t.static | FileCheck %s

// CHECK-COUNT-3: copy: proved
// CHECK-COUNT-3: store: a secret is written to DRAM
// CHECK: 6 functions: 3 proved, 3 leaking, 0 unknown

#include <string.h>

char copy(char *To, const char *From, size_t Size, const char *Key) {
  memcpy(To, From, Size);
  return *Key;
}

int main(void) { return 0; }
