// An entry that misses the secret proves nothing.
// TARGETS: all
// RUN: clang %target -O2 -c %s -o %t.o
// RUN: not onsoc-verify --entry 'copy(public*, secret*)' %t.o | grep -c 'copy: leaks'
// RUN: not onsoc-verify --entry 'copy(public*, public*, public, secret*)' %t.o | FileCheck %s --check-prefix=EXTRA
// RUN: not onsoc-verify --entry 'copy(public*, public*)' %t.o | FileCheck %s --check-prefix=NONE

// EXTRA: copy: unknown
// EXTRA-NEXT: the code never uses argument 4, which the entry calls secret
// NONE: copy: unknown
// NONE-NEXT: the entry has no secret
void copy(int *To, const int *From) { *To = *From; }
