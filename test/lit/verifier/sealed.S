// The routines here are not the compiler's: what counts is what they compute.
// RUN: %cases object,pie %x86_64

.section .rodata
.p2align 4
keys:
.quad 0x6363636263636362, 0x6363636263636362, 0xaafbfbf9c998989b, 0xaafbfbf9c998989b
.quad 0xfacf6c6950349790, 0x99ac0f0b3357f4f2, 0x81156a877bda06ee, 0x2bee917eb2429e75
.quad 0x093e44f8882b2e7f, 0x90924bf3bb7cda8d, 0x8c752514854b61ec, 0xa79bb46a3709ff99
.quad 0x0b62503587177521, 0x9bf01bc63c6bafac, 0x3861a93b3303f90e, 0x9ffa1d51040a0697
.quad 0xdab97d8ae2d8d4b1, 0x4149664cdeb37b1d, 0x11e2923ecb5befb4, 0x8e188f6fcf51e923
.text

/* The pad of the nonce in r11 and the granule at r10, into r11. */
.macro pad last="pxor %xmm14, %xmm14", tweak="pinsrq $1, %r10, %xmm14"
  movq %r11, %xmm14
  \tweak
  xorps %xmm12, %xmm14
.irp round, 0, 1, 2, 3, 4, 5, 6, 7, 8
  aesenc keys+16*\round(%rip), %xmm14
.endr
  aesenclast keys+144(%rip), %xmm14
  xorps %xmm12, %xmm14
  movq %xmm14, %r11
  \last
.endm

.macro draw into
  rdrand \into
  jnc broken
.endm

.macro opener name, second="draw %r11", last="xor %r11d, %r11d"
\name:
  draw %r11
  movq %r11, %xmm12
  \second
  pinsrq $1, %r11, %xmm12
  pxor %xmm13, %xmm13
  \last
  ret
.endm

.macro storer name, step=1, nonce=256, first="", last="nop", tweak="pinsrq $1, %r10, %xmm14"
\name:
  \first
  movq %xmm13, %r11
  add $\step, %r11
  movq %r11, %xmm13
  mov %r11, \nonce(%r10)
  pad "\last", "\tweak"
  movq %r11, %xmm14
  pxor %xmm15, %xmm14
  movq %xmm14, (%r10)
  ret
.endm

broken: ud2
opener open
opener open_with_equal_halves, nop
opener open_unchecked, "rdrand %r11"
opener open_leaving_half_the_key, "draw %r11", nop
storer store
storer store_counting_down, -1
storer store_with_its_nonce_elsewhere, 1, 264
storer store_in_the_clear_first, 1, 256, "movq %xmm15, (%r10)"
storer store_leaving_the_key, 1, 256, nop, "movaps %xmm12, %xmm0"
storer store_without_its_address, tweak=nop

load:
  mov 256(%r10), %r11
  pad
  xor (%r10), %r11
  movq %r11, %xmm15
  ret

/* A general routine, for one byte. */
.macro byte_loader name, tweak="pinsrq $1, %r10, %xmm14"
\name:
  mov %r10, %r11
  sub %rsp, %r11
  cmp $256, %r11
  jae 1f
  mov %r10d, %eax
  and $-8, %r10
  and $7, %eax
  shl $3, %eax
  mov 256(%r10), %r11
  pad tweak="\tweak"
  xor (%r10), %r11
  movq %r11, %xmm15
  movd %eax, %xmm14
  psrlq %xmm14, %xmm15
  movd %xmm15, %r11d
  movzbl %r11b, %r11d
  movd %r11d, %xmm15
  ret
1:movzbl (%r10), %r11d
  movd %r11d, %xmm15
  ret
.endm

byte_loader load_byte
byte_loader load_byte_without_its_address, nop

/* Leaves 64 sealed bytes above the stack pointer, and 256 of nonces above them. */
.macro begin opener=open, nonces=256, cleared=0
  sub $\nonces+8, %rsp
  mov $256, %r10d
  call \opener
  mov $\nonces, %eax
1:sub $8, %eax
  movq $0, (%rsp,%rax)
  cmp $\cleared, %eax
  jne 1b
  sub $64, %rsp
.endm

.macro put value, place, routine=store
  movq \value, %xmm15
  lea \place, %r10
  call \routine
.endm

/* Branches on what is there. */
.macro use place, routine=load
  lea \place, %r10
  call \routine
  movq %xmm15, %rax
  test %rax, %rax
  jz 1f
  nop
1:
.endm

.macro end nonces=256, key=%xmm12
  add $64+\nonces+8, %rsp
.irp vector, %xmm0, \key, %xmm13, %xmm14, %xmm15
  pxor \vector, \vector
.endr
.irp general, %eax, %r10d, %r11d
  xor \general, \general
.endr
  ret
.endm

/* An index into the nonces finds a 1 where their own nonce would be. If that gave the pad of the
   next store, the secret would be stored in the clear. */
.macro cancel_the_next_pad load, store
  sub $272, %rsp
  movq $1, 8(%rsp)
  begin
  and $64, %esi
  lea 16(%rsp,%rsi), %r10
  call \load
  movd (%rdi), %xmm0
  pxor %xmm0, %xmm15
  lea 8(%rsp), %r10
  call \store
  end 528
.endm

// public_beside_secret(secret*, public) => proved
  begin
  put (%rdi), 8(%rsp)
  put %rsi, 16(%rsp)
  use 16(%rsp)
  end
// secret_stays_secret(secret*) => leaks branch
  begin
  put (%rdi), 8(%rsp)
  use 8(%rsp)
  end
// at_an_index(secret*, public) => proved
  begin
  and $7, %esi
  put (%rdi), "(%rsp,%rsi,8)"
  end
// key_left(secret*) => leaks residue
  begin
  put (%rdi), 8(%rsp)
  end 256, %xmm1

// Reading in the other way than was written gives a pad away.

// unseals_what_is_clear(secret*) => leaks branch
  begin
  put (%rdi), 8(%rsp)
  movq $0, 8(%rsp)
  use 8(%rsp)
  end
// unseals_what_may_be_clear(secret*, public) => leaks branch
  begin
  put (%rdi), 8(%rsp)
  put %rsi, 16(%rsp)
  test %esi, %esi
  jz 2f
  mov %rsi, 16(%rsp)
2:use 16(%rsp)
  end
// unseals_what_was_never_written(secret*) => leaks branch
  begin
  put (%rdi), 8(%rsp)
  use 16(%rsp)
  end
// unseals_other_memory(secret*, public*) => leaks branch "may load where the stack is not sealed"
  begin
  put (%rdi), 8(%rsp)
  use (%rsi)
  end
// takes_ciphertext_for_plaintext(secret*, public) => leaks store
  begin
  put (%rdi), 8(%rsp)
  put %rsi, 16(%rsp)
  mov 16(%rsp), %rax
  mov %rax, 24(%rsp)
  end

// Where the routines may store, and nothing else may.

// overwrites_a_nonce(secret*) => unknown "nonces of the sealed stack may be overwritten"
  begin
  put (%rdi), 8(%rsp)
  movq $0, 264(%rsp)
  end
// seals_a_nonce(secret*) => leaks store "where the stack is not sealed"
  begin
  put (%rdi), 64(%rsp)
  end
// seals_across_granules(secret*) => leaks store "where the stack is not sealed"
  begin
  put (%rdi), 4(%rsp)
  end
// unseals_across_granules(secret*) => unknown "may load where the stack is not sealed"
  begin
  put (%rdi), 8(%rsp)
  lea 4(%rsp), %r10
  call load
  end
// computes_the_next_pad(secret*) => unknown "may load where the stack is not sealed"
  sub $272, %rsp
  movq $0, (%rsp)
  movq $1, 256(%rsp)
  begin
  lea 328(%rsp), %r10
  call load
  movq (%rdi), %xmm0
  pxor %xmm0, %xmm15
  lea 8(%rsp), %r10
  call store
  end 528
// pad_of_another_address(secret*, public) => proved
  cancel_the_next_pad load_byte, store
// pad_of_any_address(secret*, public) => leaks store "the seal key is read"
  cancel_the_next_pad load_byte_without_its_address, store_without_its_address
// branches_on_such_a_pad(secret*, public) => leaks branch
  begin
  put (%rdi), 8(%rsp)
  put %rsi, 16(%rsp)
  and $64, %esi
  use "16(%rsp,%rsi)", load_byte
  end
// seals_at_any_index(secret*, public) => leaks store "where the stack is not sealed"
  begin
  and $15, %esi
  put (%rdi), "(%rsp,%rsi,8)"
  end
// leaves_an_old_nonce(secret*) => leaks store "not cleared first"
  begin open, 256, 8
  put (%rdi), 8(%rsp)
  end
// has_no_room_for_nonces(secret*) => leaks store "in the frame of the function"
  begin open, 128
  put (%rdi), 8(%rsp)
  end 128

// The key and the counter belong to the routines.

// reads_the_key(secret*) => unknown "the seal key is read"
  begin
  movaps %xmm12, %xmm0
  put (%rdi), 8(%rsp)
  end
// replaces_the_key(secret*) => leaks store
  begin
  pxor %xmm12, %xmm12
  put (%rdi), 8(%rsp)
  end
// resets_the_counter(secret*) => leaks store "the seal key is read"
  begin
  put (%rdi), 8(%rsp)
  pxor %xmm13, %xmm13
  put 8(%rdi), 16(%rsp)
  end
// restores_the_counter(secret*) => leaks store "the seal key is read"
  begin
  movaps %xmm13, %xmm0
  put (%rdi), 8(%rsp)
  movaps %xmm0, %xmm13
  put 8(%rdi), 16(%rsp)
  end
// restores_the_counter_in_a_loop(secret*, public) => leaks store "the seal key is read"
  begin
  movaps %xmm13, %xmm0
2:movaps %xmm0, %xmm13
  put (%rdi), 8(%rsp)
  add $8, %rdi
  dec %esi
  jnz 2b
  end
// opens_on_one_path(secret*, public) => leaks store "the seal key is read"
  sub $264, %rsp
  mov $256, %r10d
  test %esi, %esi
  jz 2f
  call open
2:sub $64, %rsp
  put (%rdi), 8(%rsp)
  end
// calls_out(secret*) => leaks call "may read the seal key"
  begin
  put (%rdi), 8(%rsp)
  xor %edi, %edi
  syscall
  end

// Routines that are not quite right are ordinary code.

// equal_halves(secret*) => leaks store
  begin open_with_equal_halves
  put (%rdi), 8(%rsp)
  end
// unchecked(secret*) => leaks store
  begin open_unchecked
  put (%rdi), 8(%rsp)
  end
// half_the_key_left(secret*) => leaks store
  begin open_leaving_half_the_key
  put (%rdi), 8(%rsp)
  end
// counting_down(secret*) => leaks store "the seal key is read"
  begin
  put (%rdi), 8(%rsp), store_counting_down
  end
// nonce_elsewhere(secret*) => leaks store "the seal key is read"
  begin
  put (%rdi), 8(%rsp), store_with_its_nonce_elsewhere
  end
// in_the_clear_first(secret*) => leaks store "the seal key is read"
  begin
  put (%rdi), 8(%rsp), store_in_the_clear_first
  end
// key_copied(secret*) => leaks store "the seal key is read"
  begin
  put (%rdi), 8(%rsp), store_leaving_the_key
  end
