// libgcc's division jumps into an unrolled loop, by a distance that it computes.
// TARGETS: arm thumb
// RUN: clang %target -O2 %link -static %s -o %t
// RUN: onsoc-verify --entry 'pick(secret*, public, public) -> secret' %t
// RUN: not onsoc-verify --entry '__udivsi3(secret, 7) -> secret' %t | FileCheck %s
// CHECK: branch:
// CHECK-NOT: unknown:

int pick(const int *Key, unsigned A, unsigned B) { return Key[A / (B % 256 + 1)]; }

int main(void) { return 0; }
