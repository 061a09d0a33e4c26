// AArch64's relocations, tables and ABI.
// RUN: %cases object,static,shared %aarch64

.macro leak_unless_seven
  cmp w2, #7
  b.eq 1f
  str x1, [x0]
1:
  mov x1, xzr
  ret
.endm
// by_page(public*, secret) => unused
  adrp x2, seven
  ldr w2, [x2, :lo12:seven]
  leak_unless_seven
// by_page_with_addend(public*, secret) => leaks store
  adrp x2, seven + 4
  add x2, x2, :lo12:seven + 4
  ldr w2, [x2]
  leak_unless_seven
// by_got(public*, secret) => unused
  adrp x2, :got:seven
  ldr x2, [x2, :got_lo12:seven]
  ldr w2, [x2]
  leak_unless_seven

.macro dispatch last
  cmp x2, #\last
  b.hi 1f
  adrp x3, 3f
  add x3, x3, :lo12:3f
  adr x4, 2f
  ldrb w5, [x3, x2]
  add x4, x4, x5, lsl #2
  br x4
2:
  str x1, [x0]
1:
  mov x1, xzr
  ret
  .pushsection .rodata
3:
  .byte 1, 1, 0
  .popsection
.endm
// table_without_the_leak(public*, secret, public) => unused
  dispatch 1
// table_with_the_leak(public*, secret, public) => leaks store
  dispatch 2

// clamped_index(secret*[16:32], public, public*) => proved
  mov x3, #15
  cmp x1, x3
  csel x1, x1, x3, lo
  ldrb w0, [x0, x1]
  strb w0, [x2]
  ret
// clamped_too_high(secret*[16:32], public, public*) -> secret => leaks store
  mov x3, #16
  cmp x1, x3
  csel x1, x1, x3, lo
  ldrb w0, [x0, x1]
  strb w0, [x2]
  ret
// vector_arguments(publicvec, secretvec, public*) -> secretvec => proved
  str q0, [x0]
  mov v0.16b, v1.16b
  movi v1.2d, #0
  ret
// second_vector(publicvec, secretvec, public*) => leaks store residue
  str q1, [x0]
  ret

.section .rodata
.p2align 2
seven: .long 7, 8
