// Instructions that the execution test cannot run.
// TARGETS: arm thumb
// RUN: %cases object %target --verify=--kernel

.syntax unified

// masked(secret*) => proved
  mrs r2, cpsr
  cpsid i
  ldr r1, [r0]
  adds r1, r1, r1
  mcr p14, #0, r1, c0, c1, #6
  mov r1, #0
  msr APSR_nzcvq, r1
  msr cpsr_c, r2
  bx lr

// masks_only_fast_interrupts(secret*) => leaks interrupts
  cpsid f
  ldr r0, [r0]
  mov r0, #0
  bx lr

// restored_too_soon(secret*, public) irqs-off => leaks interrupts
  ldr r0, [r0]
  msr cpsr_c, r1
  mov r0, #0
  bx lr

// enabled_too_soon(secret*) irqs-off => leaks interrupts
  ldr r0, [r0]
  cpsie i
  mov r0, #0
  bx lr

// debug_register_is_secret(public*) irqs-off => leaks store
  mrc p14, #0, r1, c0, c4, #4
  str r1, [r0]
  mov r1, #0
  bx lr

// thread_pointer_is_public(public*) => proved
  mrc p15, #0, r1, c13, c0, #3
  str r1, [r0]
  bx lr

// other_registers_may_not_be_written(secret) irqs-off => unknown "not supported"
  mcr p15, #0, r0, c13, c0, #1
  mov r0, #0
  bx lr

// system_call(secret) irqs-off => leaks call
  svc #0
  bx lr
