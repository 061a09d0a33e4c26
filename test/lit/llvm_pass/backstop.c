// What only the verifier finds is refused too, with its line.
// RUN: not onsoc-cc -O2 -c %s -o %t.o 2>&1 | FileCheck %s
// RUN: not onsoc-cc -O2 -S %s -o %t.s 2>&1 | FileCheck %s

#include <onsoc.h>

void hidden(unsigned *to, ONSOC_SECRET unsigned key) {
  // CHECK-DAG: backstop.c:[[#@LINE+2]]:3: error: the code for this stores a secret to memory [store]
  // CHECK-DAG: note: onsoc-verify does not prove 'hidden': mov
  __asm__ volatile("movl %0, (%1)" : : "r"(key), "r"(to) : "memory");
}

void scratch(ONSOC_OUTPUT volatile unsigned *out, ONSOC_SECRET unsigned key) {
  *out = key;
  // CHECK-DAG: backstop.c:[[#@LINE+1]]:{{[0-9]+}}: error: an output is used as working space
  *out = key * key;
}
