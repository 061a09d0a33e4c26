// Instructions that the execution test cannot run.
// TARGETS: arm thumb
// RUN: %cases object %target --verify=--kernel

.syntax unified

// masked(secret*) => proved
  mrs r2, cpsr
  cpsid if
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

// leaves_fast_interrupts_on(secret*) => leaks interrupts
  cpsid i
  ldr r0, [r0]
  mov r0, #0
  bx lr

// restored_too_soon(secret*) irqs-off => leaks interrupts
  mrs r1, cpsr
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

// thread_pointer_is_public(public*) => unused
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

// semihosting_returns(public*, public*) irqs-off => leaks store
  mov r2, r0
  bkpt #0xab
  cpsid if
  mrc p14, #0, r1, c0, c4, #4
  str r1, [r2]
  mov r1, #0
  bx lr

.macro change_status read, write, register, operation, bits
  \read r1, \register
  \operation r2, r1, #\bits
  \write, r2
  cpsid if
  ldr r0, [r0]
  mov r0, #0
  \write, r1
  bx lr
.endm
// sets_the_interrupt_masks(secret*) => proved
  change_status mrs, "msr cpsr_c", cpsr, orr, 0xc0
// changes_mode(secret*) => unknown "mode may change"
  change_status mrs, "msr cpsr_c", cpsr, bic, 0x02
// changes_endianness(secret*) => unknown "not supported"
  change_status mrs, "msr cpsr_x", cpsr, orr, 0x200
// changes_rounding(secret*) => proved
  change_status vmrs, "vmsr fpscr", fpscr, orr, 0xc00000
// clears_short_vectors(secret*, public) => proved
  cpsid if
  ldr r2, [r0]
  mov r2, #0
  bic r1, r1, #0x370000
  vmsr fpscr, r1
  bx lr
// clears_only_the_length(secret*, public) => unknown "mode may change"
  cpsid if
  ldr r2, [r0]
  mov r2, #0
  bic r1, r1, #0x70000
  vmsr fpscr, r1
  bx lr
// enables_short_vectors(secret*) => unknown "mode may change"
  change_status vmrs, "vmsr fpscr", fpscr, orr, 0x10000

// mode_from_the_caller(secret*, public) => unknown "mode may change"
  msr cpsr_c, r1
  bx lr

// mode_from_a_constant(secret*) => unknown "mode may change"
  mov r1, #0xd3
  msr cpsr_c, r1
  bx lr

// mode_by_cps(secret*) => unknown "not supported"
  cps #0x11
  bx lr

// endianness_by_setend(secret*) => unknown "not supported"
  setend be
  bx lr

// returns_from_an_exception(secret*) => unknown "not supported"
  subs pc, lr, #0
