// Each instruction of an IT block gets its own condition.
// RUN: %cases object %thumb

.syntax unified

// both_arms_clear(public*, secret, public) => unused
  cmp r2, #0
  itete eq
  moveq r3, #1
  movne r3, #2
  moveq r1, #3
  movne r1, #4
  str r1, [r0]
  bx lr

// one_arm_clears(public*, secret, public) => leaks store
  cmp r2, #0
  itett eq
  moveq r3, #1
  movne r3, #2
  moveq r1, #3
  moveq r1, #4
  str r1, [r0]
  movs r1, #0
  bx lr

// block_ends(secret) => proved
  cmp r0, #0
  itt lt
  movlt r1, #1
  movlt r1, #2
  subs r0, r0, r0
  movs r1, #0
  bx lr

// The 16-bit encoding sets no flags within a block.
// flags_survive(secret) => leaks residue
  cmp r0, #0
  ite lt
  sublt r0, r0, r0
  subge r0, r0, r0
  mov.w r0, #0
  bx lr

// flags_change_within_the_block(public*, secret, 0) => leaks branch
  cmp r2, #0
  itt eq
  cmpeq r1, #0
  streq r2, [r0]
  subs r1, r1, r1
  bx lr
