// Pointer authentication: a signature depends on the pointer and the modifier.
// RUN: %cases object,shared %aarch64 -march=armv9-a

// signed_return(output*, secret*) => proved
  paciasp
  stp x29, x30, [sp, #-16]!
  bl .Lsigned_callee
  bl .Lsigned_callee
  ldp x29, x30, [sp], #16
  autiasp
  ret
.Lsigned_callee:
  pacibsp
  str x30, [sp, #-16]!
  ldr x30, [x1]
  str x30, [x0], #8
  ldr x30, [sp], #16
  retab

// explicit_operands(secret*) => proved
  pacia x30, sp
  ldr x0, [x0]
  mov x0, xzr
  autia x30, sp
  ret

// signed_across_a_loop(output*, secret*, public) => proved
  paciaz
  str x30, [sp, #-16]!
1:
  ldr x30, [x1], #8
  str x30, [x0], #8
  subs x2, x2, #1
  b.ne 1b
  ldr x30, [sp], #16
  autiaz
  ret

// wrong_key(secret*) => unknown "return address"
  paciasp
  ldr x0, [x0]
  mov x0, xzr
  retab

// wrong_modifier(secret*) => unknown "return address"
  paciasp
  ldr x0, [x0]
  mov x0, xzr
  autiaz
  ret

// Publishes the top of a pointer whose lowest byte is secret.
.macro publish_top instruction, pointer=x30
  mov x9, x30
  and \pointer, x1, #0xff
  \instruction
  lsr x1, \pointer, #48
  str x1, [x0]
  mov x1, xzr
  mov \pointer, xzr
  mov x30, x9
  ret
.endm
// unsigned_top_is_public(public*, secret) => proved
  publish_top nop
// signed_with_sp(public*, secret) => leaks store
  publish_top pacibsp
// signed_with_zero(public*, secret) => leaks store
  publish_top paciaz
// authenticated(public*, secret) => leaks store
  publish_top autiasp
// signed_in_x17(public*, secret) => leaks store
  publish_top pacia1716, x17

// secret_modifier(public*, secret) => leaks store
  mov x2, x30
  pacib x2, x1
  str x2, [x0]
  mov x1, xzr
  mov x2, xzr
  ret

// Leaks only if the instruction changes x30.
.macro leak_if_changed instruction
  mov x2, x30
  \instruction
  cmp x2, x30
  b.eq 1f
  str x1, [x0]
1:
  mov x1, xzr
  ret x9
.endm
// signing_changes_the_address(public*, secret) => leaks store
  mov x9, x30
  leak_if_changed paciasp
// stripping_changes_a_number(public*, secret) => leaks store
  mov x9, x30
  movz x30, #4, lsl #48
  leak_if_changed xpaclri
