// The substitutions really select each target, and its programs run.
// TARGETS: all
// RUN: %stock-cc %target %link %s -o %t
// RUN: %run %t | FileCheck %s -DWANTED=%arch

// CHECK: running on [[WANTED]]{{$}}

#include <stdio.h>

int main(void) {
#if defined(__x86_64__)
  puts("running on x86_64");
#elif defined(__aarch64__)
  puts("running on aarch64");
#elif defined(__thumb2__)
  puts("running on thumb");
#elif defined(__arm__)
  puts("running on arm");
#endif
}
