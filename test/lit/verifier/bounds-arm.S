// An index is bounded in ways that only Arm code needs. Each function keeps a secret in one word of
// its stack, and branches on the byte that the index picks from the 64 public ones below it.
// RUN: %cases object %arm --verify=--allow=store
.syntax unified

.macro begin
  sub sp, #72
  mov r12, #0
  .irp at, 0, 4, 8, 12, 16, 20, 24, 28, 32, 36, 40, 44, 48, 52, 56, 60
  str r12, [sp, #\at]
  .endr
  ldr r0, [r0]
  str r0, [sp, #64]
  mov r0, #0
.endm
.macro end index
  ldrb r0, [sp, \index]
  cmp r0, #1
  beq 9f
  nop
9:mov r0, #0
  cmp r0, #0
  add sp, #72
  bx lr
.endm

.macro double_word limit, skip
  begin
  subs r1, r2, #\limit
  sbcs r1, r3, #0
  \skip 9f
  end r2
.endm
// double_word_below(secret*, public64) => proved
  double_word 64, bhs
// double_word_one_too_many(secret*, public64) => leaks branch
  double_word 65, bhs
// double_word_at_least(secret*, public64) => leaks branch
  begin
  and r2, #127
  rsbs r1, r2, #63
  rscs r1, r3, #1
  blo 9f
  end r2

.macro shifted limit, skip
  begin
  lsr r2, r1, #3
  cmp r2, #\limit
  \skip 9f
  end r1
.endm
// shifted_below(secret*, public) => proved
  shifted 8, bhs
// shifted_at_most(secret*, public) => proved
  shifted 7, bhi
// shifted_one_too_many(secret*, public) => leaks branch
  shifted 8, bhi

.macro high_product factor
  begin
  mov r2, #\factor
  umull r3, r1, r1, r2
  end r1
.endm
// high_product_fits(secret*, public) => proved
  high_product 64
// high_product_one_too_many(secret*, public) => leaks branch
  high_product 65
