// Public bytes beside secrets decide a branch. Where the first copies are not proved, the cautious
// ones bound the load.
// TARGETS: x86_64 arm
// RUN: %S/Inputs/compare %s %t "%run" "%stock-cc" %target %link -O2
// RUN: onsoc-cc %target -O2 -fonsoc-overflow=wiped -mllvm -onsoc-trace=retry -c %s -o %t.o 2>&1 \
// RUN:   | FileCheck %s
// CHECK: work is not proved

#include <onsoc.h>
#include <stddef.h>

int work(ONSOC_OUTPUT unsigned char *out, ONSOC_SECRET const unsigned char *key,
         const unsigned char *in, size_t size) {
  unsigned char choices[300];
  unsigned words[512];
  for (size_t i = 0; i < 512; i++)
    words[i] = key[i] * 77;
  for (size_t i = 0; i < 300; i++)
    choices[i] = in[i] >> 1;
  int taken = 0;
  for (size_t i = 0; i < size; i++)
    if (choices[i] & 1)
      out[i] = words[choices[i]] + taken++;
  return taken;
}
