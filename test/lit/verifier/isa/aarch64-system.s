// Instructions that the execution test cannot run.
// RUN: clang %aarch64 -march=armv9-a -c %s -o %t.o
// RUN: python3 %S/Inputs/verdicts.py %s %t.o --kernel

.macro function name
  .globl \name
  .type \name, %function
\name:
.endm

// ENTRY: masked(secret*) => proved
function masked
  paciasp
  mrs x2, daif
  msr daifset, #3
  ldr x1, [x0]
  cmp x1, #1
  msr dbgwvr1_el1, x1
  mov x1, xzr
  msr nzcv, xzr
  msr daif, x2
  autiasp
  ret

// ENTRY: masks_only_debug_exceptions(secret*) => leaks interrupts
function masks_only_debug_exceptions
  msr daifset, #8
  ldr x1, [x0]
  mov x1, xzr
  ret

// ENTRY: restored_too_soon(secret*, public) irqs-off => leaks interrupts
function restored_too_soon
  ldr x0, [x0]
  msr daif, x1
  mov x0, xzr
  ret

// ENTRY: enabled_too_soon(secret*) irqs-off => leaks interrupts
function enabled_too_soon
  ldr x0, [x0]
  msr daifclr, #2
  mov x0, xzr
  ret

// ENTRY: debug_register_is_secret(public*) irqs-off => leaks store
function debug_register_is_secret
  mrs x1, dbgbvr3_el1
  str x1, [x0]
  mov x1, xzr
  ret

// ENTRY: other_registers_are_public(public*) => proved
function other_registers_are_public
  mrs x1, cntvct_el0
  str x1, [x0]
  ret

// ENTRY: so_they_may_not_be_written(secret) irqs-off => unknown
function so_they_may_not_be_written
  msr contextidr_el1, x0
  mov x0, xzr
  ret

// ENTRY: hidden_in_the_thread_pointer(secret) irqs-off => leaks residue
function hidden_in_the_thread_pointer
  msr tpidr_el0, x0
  mov x0, xzr
  ret

// ENTRY: system_call(secret) irqs-off => leaks call
function system_call
  svc #0
  ret

// ENTRY: scalable_vector(public) => unknown
function scalable_vector
  eor z0.d, z0.d, z1.d
  ret
