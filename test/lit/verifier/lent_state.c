// A callee's state is secret in its caller too, and is stored only where the caller's entry allows.
// RUN: onsoc-cc %aarch64 -O2 -DCALLEE -c %s -o %t.callee.o
// RUN: clang %aarch64 -O2 -fno-optimize-sibling-calls -c %s -o %t.o
// DEFINE: %{verify} = onsoc-verify %t.o %t.callee.o --entry
// RUN: %{verify} 'lends(secret-output*, secret*)'
// RUN: not %{verify} 'lends(public*, secret*)' | FileCheck %s --check-prefix=STORE
// STORE: store: a secret is written to DRAM
// RUN: %{verify} 'lends(public*, secret*)' --allow=store
// RUN: not %{verify} 'reads_back(public*, secret*, public*)' --allow=store | FileCheck %s --check-prefix=ADDRESS
// ADDRESS: address: a secret decides an address

#ifdef CALLEE
#include <onsoc.h>
void derive(ONSOC_SECRET ONSOC_OUTPUT char *state, ONSOC_SECRET const char *key) { state[0] = key[0]; }

#else
void derive(char *state, const char *key);

void lends(char *buffer, const char *key) { derive(buffer, key); }

int reads_back(char *buffer, const char *key, const char *table) {
  derive(buffer, key);
  return table[buffer[0]];
}
#endif
