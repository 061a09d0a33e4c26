// Instructions that the execution test cannot run.
// RUN: %cases object %aarch64 -march=armv9-a --verify=--kernel

// masked(secret*) => proved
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

// leaves_fast_interrupts_on(secret*) => leaks interrupts
  msr daifset, #2
  ldr x1, [x0]
  mov x1, xzr
  ret

// masks_only_debug_exceptions(secret*) => leaks interrupts
  msr daifset, #8
  ldr x1, [x0]
  mov x1, xzr
  ret

// restored_too_soon(secret*, public) irqs-off => leaks interrupts
  ldr x0, [x0]
  msr daif, x1
  mov x0, xzr
  ret

// enabled_too_soon(secret*) irqs-off => leaks interrupts
  ldr x0, [x0]
  msr daifclr, #2
  mov x0, xzr
  ret

// debug_register_is_secret(public*) irqs-off => leaks store
  mrs x1, dbgbvr3_el1
  str x1, [x0]
  mov x1, xzr
  ret

// other_registers_are_public(public*) => unused
  mrs x1, cntvct_el0
  str x1, [x0]
  ret

// so_they_may_not_be_written(secret) irqs-off => unknown "not supported"
  msr contextidr_el1, x0
  mov x0, xzr
  ret

// hidden_in_the_thread_pointer(secret) irqs-off => leaks residue
  msr tpidr_el0, x0
  mov x0, xzr
  ret

// system_call(secret) irqs-off => leaks call
  svc #0
  ret

// scalable_vector(public) => unknown "not supported"
  eor z0.d, z0.d, z1.d
  ret

// changes_rounding(secret) irqs-off => unused
  mrs x0, fpcr
  orr x0, x0, #0xc00000
  msr fpcr, x0
  msr fpcr, xzr
  ret

// keeps_upper_lanes(secret) irqs-off => unknown "mode may change"
  mov x0, #4
  msr fpcr, x0
  ret
