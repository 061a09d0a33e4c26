// A function that only overwrites its own stack need not be called while a
// secret is live. One that does anything else must be.
// TARGETS: all
// RUN: for level in 0 2; do \
// RUN:   onsoc-cc %target -O$level -S %s -o - | FileCheck %s || exit; \
// RUN:   for fault in COUNTS PRINTS HANGS; do \
// RUN:     not onsoc-cc %target -O$level -D$fault -c %s -o %t.o 2>&1 | FileCheck %s --check-prefix=FAULT || exit; \
// RUN:   done; \
// RUN: done

// FAULT: error: {{.*}} is still needed after the call to 'burn'

#include <onsoc.h>
#include <stdio.h>
#include <string.h>

int burnt;

void zero(volatile void *memory, size_t size) {
  for (volatile char *byte = memory; size--;)
    *byte++ = 0;
}

void burn(size_t depth) {
  unsigned char area[32];
  zero(area, sizeof area);
#if COUNTS
  burnt++;
#elif PRINTS
  putchar('.');
#elif HANGS
  if (depth == 7)
    for (;;)
      ;
#endif
  if (depth > sizeof area)
    burn(depth - sizeof area);
}

void burn_at_once(size_t depth) {
  char area[depth];
  explicit_bzero(area, depth);
}

// CHECK-LABEL: {{^}}between_rounds:
// CHECK-NOT: burn
// CHECK: .size between_rounds
ONSOC_OUTPUT unsigned between_rounds(ONSOC_SECRET unsigned key, size_t rounds) {
  while (rounds--) {
    key = key * key + 1;
    burn(200);
  }
  return key;
}

ONSOC_OUTPUT unsigned of_any_depth(ONSOC_SECRET unsigned key, size_t depth) {
  burn_at_once(depth);
  return key * key;
}

// Other code may have left something for it.
// CHECK-LABEL: {{^}}after_other_code:
// CHECK: {{call|jmp|b}}{{.*}}burn
// CHECK: .size after_other_code
void after_other_code(ONSOC_OUTPUT unsigned *out, ONSOC_SECRET unsigned key) {
  *out = key * key;
  puts("done");
  burn(200);
}
