// With -S, the text itself is assembled and proved.
// TARGETS: all
// RUN: onsoc-cc %target -O2 -g -S %s -o %t.s
// RUN: clang %target -c %t.s -o %t.o
// RUN: onsoc-verify %t.o | FileCheck %s
// CHECK: fold: proved

// RUN: onsoc-cc %target -O2 -DDIFFERS -c %s -o %t.o
// RUN: rm %t.s && not onsoc-cc %target -O2 -DDIFFERS -fno-integrated-as -S %s -o %t.s 2>&1 | FileCheck %s --check-prefix=DIFFERS
// RUN: not test -e %t.s
// DIFFERS: error: a secret is left in a register on return

#include <onsoc.h>

#ifdef DIFFERS
// These macros drop the instructions that clear a register. They do not act on
// code that is generated straight into an object, but they do act on text.
__asm__(".irp name, xorl, mov, movs, mov.w\n.macro \\name operands:vararg\n.endm\n.endr");
#endif

void fold(ONSOC_OUTPUT unsigned *out, ONSOC_SECRET const unsigned *key) { *out = key[0] * key[1]; }
