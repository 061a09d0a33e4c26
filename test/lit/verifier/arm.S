// Predication, interworking, tables in the text, and Arm's relocations and ABI.
// RUN: %cases object,static %arm
// RUN: %cases object,static %thumb
.syntax unified
.fpu neon

// pushed_slot_is_no_restore(public*, secret*, public) => unknown "slots around its array"
  push {r4, lr}
  bl 1f
  ldr r4, [r4]
  str r4, [r0]
  pop {r4, pc}
1:
  push {r5, r6}
  sub sp, #8
  str r1, [sp, r2]
  ldr r4, [sp, #8]
  add sp, #16
  bx lr
// both_arms_clear(public*, secret, public) => unused
  cmp r2, #0
  ite eq
  moveq r1, #0
  movne r1, #1
  str r1, [r0]
  bx lr
// secret_picks_a_constant(public*, secret) => leaks store
  cmp r1, #0
  ite eq
  moveq r1, #0
  movne r1, #1
  str r1, [r0]
  subs r1, r1, r1
  bx lr
// predicated_epilogue(output*, secret, public) => proved
  push {r4, lr}
  sub sp, #16
  cmp r2, #0
  ittt eq
  moveq r1, #0
  addeq sp, #16
  popeq {r4, pc}
  str r1, [r0]
  mov r1, #0
  add sp, #16
  pop {r4, pc}
// secret_epilogue(secret) => leaks branch residue
  push {r4, lr}
  sub sp, #16
  cmp r0, #0
  itt eq
  addeq sp, #16
  popeq {r4, pc}
  add sp, #16
  pop {r4, pc}
// pair_is_aligned(public*, secret64) -> secret64 => proved
  str r1, [r0]
  mov r0, r2
  mov r1, r3
  mov r2, #0
  mov r3, #0
  bx lr
// pair_on_the_stack(public*, 0, 0, secret64) -> secret => leaks store
  ldr r1, [sp, #4]
  str r1, [r0]
  mov r1, #0
  bx lr
// pointer_in_a_lane(output*, secret) => proved
  vmov d0, r0, r1
  vrev64.32 d0, d0
  vmov r2, s1
  vstr s0, [r2]
  vmov.i32 d0, #0
  mov r1, #0
  bx lr

.macro leak_unless_seven
  ldr r2, [r2]
  cmp r2, #7
  it ne
  strne r1, [r0]
  mov r1, #0
  bx lr
.endm
// by_halves(public*, secret) => unused
  movw r2, :lower16:seven
  movt r2, :upper16:seven
  leak_unless_seven
// by_halves_with_addend(public*, secret) => leaks store
  movw r2, :lower16:seven + 4
  movt r2, :upper16:seven + 4
  leak_unless_seven
// by_literal(public*, secret) => unused
  ldr r2, =seven
  leak_unless_seven
  .ltorg

// calls_both_sets(public*, secret) => leaks store residue
  push {r4, lr}
  bl in_thumb
  bl in_a32
  pop {r4, pc}
// calls_the_harmless_one(public*, secret) => unused
  push {r4, lr}
  bl in_thumb
  mov r1, #0
  pop {r4, pc}

.thumb
.macro dispatch last
  cmp r2, #\last
  bhi 1f
  tbb [pc, r2]
3:
  .byte (1f - 3b) / 2, (1f - 3b) / 2, (2f - 3b) / 2, 0
2:
  str r1, [r0]
1:
  movs r1, #0
  bx lr
.endm
// table_without_the_leak(public*, secret, public) => unused
  dispatch 1
// table_with_the_leak(public*, secret, public) => leaks store
  dispatch 2

.section .text.other, "ax"
  nop
.type in_thumb, %function
in_thumb:
  movs r2, #1
  bx lr
.arm
.type in_a32, %function
in_a32:
  str r1, [r0]
  bx lr

.section .rodata
seven: .long 7, 8
