// What is stored in an output and then always overwritten stays in registers.
// TARGETS: all
// RUN: %stock-cc %target %link -O1 %s -o %t.stock && %run %t.stock > %t.expected
// RUN: for level in 0 2; do \
// RUN:   onsoc-cc %target %link -O$level %s -o %t && %run %t | diff %t.expected - || exit; \
// RUN: done

// A caller whose overlap would show the parked value is stopped.
// RUN: ulimit -c 0; not --crash %run %t overlap
// RUN: not onsoc-cc %target -O2 -DSOMETIMES -c %s -o %t.o 2>&1 | FileCheck %s

// CHECK: error: {{.*}} [scratch]

#include <onsoc.h>
#include <stdio.h>

typedef unsigned char byte;
enum { SIZE = 64 };

int ladder(ONSOC_OUTPUT byte *out, ONSOC_SECRET const byte *scalar, const byte *point, int fail) {
  if (fail == 1)
    return -1;
  byte *clamped = out;
  for (int i = 0; i < SIZE; i++)
    clamped[i] = scalar[i];
  clamped[0] &= 248;
  clamped[SIZE - 1] |= 64;
  unsigned x = point[0] | point[1] << 8;
  for (int bit = 8 * SIZE - 2; bit >= 0; bit--)
    x = x * 69069 + (clamped[bit / 8] >> (bit & 7) & 1);
#ifdef SOMETIMES
  if (fail)
    return -1;
#endif
  for (int i = 0; i < SIZE; i++)
    out[i] = (x *= 69069) >> 24;
  return 0;
}

void in_place(ONSOC_OUTPUT byte *point, ONSOC_SECRET unsigned scalar) {
  point[3] &= 127;
  unsigned x;
  __builtin_memcpy(&x, point, sizeof x);
  x *= scalar;
  __builtin_memcpy(point, &x, sizeof x);
}

static void show(const byte *bytes) {
  for (int i = 0; i < SIZE; i++)
    printf("%02x", bytes[i]);
  puts("");
}

int main(int count, char **arguments) {
  byte scalar[SIZE + 8], out[SIZE] = {0}, point[2] = {9, 1};
  for (int i = 0; i < SIZE + 8; i++)
    scalar[i] = i * 37 + 7;
  if (count > 1)
    return ladder(out, scalar, out + SIZE - 2, 0);
  ladder(out, scalar, point, 1), show(out);
  ladder(out, scalar, point, 0), show(out);
  in_place(out, 0x9e3779b9), show(out);
  // Each byte is read before it is stored to.
  ladder(scalar, scalar, point, 0), show(scalar);
  ladder(scalar, scalar + 1, scalar + SIZE, 0), show(scalar);
}
