// The M profile's own instructions, and those that it lacks.
// RUN: %cases object,static --target=thumbv8.1m.main-none-eabihf -mcpu=cortex-m55
// RUN: sed -n 's,^//: ,,p' %s | clang %cortex-m -c -xassembler - -o %t.o
// RUN: not onsoc-verify --kernel --entry={masked,unmasked}'(secret*)' %t.o | FileCheck %s
//: masked: mrs r1, primask; cpsid i; ldr r0, [r0]; mov r0, r1; msr primask, r1; bx lr
//: unmasked: cpsid i; ldr r0, [r0]; msr basepri, r1; mov r0, r1; bx lr
// CHECK: : masked: proved
// CHECK: unmasked: leaks
// CHECK-NEXT: interrupts:

// flags_cleared(secret*) => proved
  ldr r0, [r0]
  uadd8 r0, r0, r0
  movs r0, #0
  msr apsr_nzcvqg, r0
  bx lr

// ge_flags_left(secret*) => leaks residue
  ldr r0, [r0]
  uadd8 r0, r0, r0
  movs r0, #0
  msr apsr_nzcvq, r0
  bx lr

// in_a_mask(secret*) => leaks residue
  ldr r0, [r0]
  msr basepri, r0
  mov r0, #0
  bx lr

// other_stack(secret*) => unknown "not supported"
  ldr r0, [r0]
  mov r0, #0
  mrs r0, msp
  bx lr

// rounded_stack_pointer(secret*) => unknown "not aligned"
  ldr r0, [r0]
  mov r0, #0
  sub.w sp, sp, #1
  add.w sp, sp, #1
  bx lr

// helium(secret*) => unknown "not supported"
  ldr r0, [r0]
  mov r0, #0
  veor q0, q0, q0
  bx lr

// long_shift(secret*) => unknown "not supported"
  ldr r0, [r0]
  lsll r0, r1, #3
  mov r0, #0
  bx lr
