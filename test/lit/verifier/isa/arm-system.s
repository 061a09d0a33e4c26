// Instructions that the execution test cannot run.
// TARGETS: arm thumb
// RUN: clang %target -c %s -o %t.o
// RUN: python3 %S/Inputs/verdicts.py %s %t.o --kernel

.syntax unified

.macro function name
  .globl \name
  .type \name, %function
\name:
.endm

// ENTRY: masked(secret*) => proved
function masked
  mrs r2, cpsr
  cpsid i
  ldr r1, [r0]
  adds r1, r1, r1
  mcr p14, #0, r1, c0, c1, #6
  mov r1, #0
  msr APSR_nzcvq, r1
  msr cpsr_c, r2
  bx lr

// ENTRY: masks_only_fast_interrupts(secret*) => leaks interrupts
function masks_only_fast_interrupts
  cpsid f
  ldr r0, [r0]
  mov r0, #0
  bx lr

// ENTRY: restored_too_soon(secret*, public) irqs-off => leaks interrupts
function restored_too_soon
  ldr r0, [r0]
  msr cpsr_c, r1
  mov r0, #0
  bx lr

// ENTRY: enabled_too_soon(secret*) irqs-off => leaks interrupts
function enabled_too_soon
  ldr r0, [r0]
  cpsie i
  mov r0, #0
  bx lr

// ENTRY: debug_register_is_secret(public*) irqs-off => leaks store
function debug_register_is_secret
  mrc p14, #0, r1, c0, c4, #4
  str r1, [r0]
  mov r1, #0
  bx lr

// ENTRY: thread_pointer_is_public(public*) => proved
function thread_pointer_is_public
  mrc p15, #0, r1, c13, c0, #3
  str r1, [r0]
  bx lr

// ENTRY: other_registers_may_not_be_written(secret) irqs-off => unknown
function other_registers_may_not_be_written
  mcr p15, #0, r0, c13, c0, #1
  mov r0, #0
  bx lr

// ENTRY: system_call(secret) irqs-off => leaks call
function system_call
  svc #0
  bx lr
