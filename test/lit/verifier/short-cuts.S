// What the analysis skips or reuses hides no leak.
// RUN: %cases object,static %x86_64
#include "x86.inc"

/* The key moves up one register in each round. */
.macro carry_key
  xor %eax, %eax
  xor %edx, %edx
  xor %ecx, %ecx
.endm
.macro next_round
  mov %rdx, %rax
  mov %rcx, %rdx
  mov (%rdi), %rcx
  dec %rsi
  jnz 1b
  xor %ecx, %ecx
  done
.endm

// overwritten_at_the_head(secret*, public) => proved
  carry_key
1:
  xor %eax, %eax
  mov %rax, -8(%rsp)
  next_round
// read_at_the_head(secret*, public) => leaks store
  carry_key
1:
  mov %rax, -8(%rsp)
  xor %eax, %eax
  next_round
// partly_overwritten_at_the_head(secret*, public) => leaks store
  carry_key
1:
  mov $0, %al
  mov %rax, -8(%rsp)
  next_round
// overwritten_on_one_path(secret*, public, public, public, public) => leaks store
  carry_key
1:
  test %r8, %r8
  cmovz %rsi, %rax
  mov %rax, -8(%rsp)
  next_round
// carry_is_read_at_the_head(secret*, public) => leaks store
  carry_key
1:
  dec %r8
  setc -8(%rsp)
  mov %rdx, %rax
  mov (%rdi), %rdx
  shr %rax
  dec %rsi
  jnz 1b
  done

// leaks_in_the_last_of_many_rounds(secret*) => leaks store
  mov $100000, %esi
1:
  cmp $1, %esi
  jne 2f
  publish %rdi
2:
  sub $1, %esi
  jnz 1b
  done
// never_reaches_that_round(secret*) => unused
  mov $100000, %esi
1:
  cmp $0, %esi
  jne 2f
  publish %rdi
2:
  sub $1, %esi
  jnz 1b
  done

.macro leak_if_wrapped choose
  and $15, %esi
  and $15, %edx
  cmp %esi, %edx
  \choose %esi, %edx
  sub %edx, %esi
  cmp $15, %esi
  jbe 1f
  publish %rdi
1:
  done
.endm
// less_the_lesser(secret*, public, public) => unused
  leak_if_wrapped cmova
// less_the_greater(secret*, public, public) => leaks store
  leak_if_wrapped cmovb

/* The second shift has a precedent only if its operand has the same range. */
.macro store_top_of_second_limb mask
  mov (%rdi), %rax
  and $0xffff, %rax
  shl $4, %rax
  mov 8(%rdi), %rdx
  and $\mask, %rdx
  shl $4, %rdx
  shr $24, %rdx
  mov %rdx, -8(%rsp)
  done
.endm
// limbs_alike(secret*) => proved
  store_top_of_second_limb 0xffff
// limbs_that_differ(secret*) => leaks store
  store_top_of_second_limb 0x1fffff

.macro store_lane lane
  movq (%rdi), %xmm0
  movq 8(%rdi), %xmm1
  paddd %xmm1, %xmm0
  pmuludq %xmm1, %xmm0
  pextrq $\lane, %xmm0, -8(%rsp)
  pxor %xmm0, %xmm0
  pxor %xmm1, %xmm1
  done
.endm
// public_lane_beside_a_secret(secret*) => proved
  store_lane 1
// secret_lane(secret*) => leaks store
  store_lane 0

/* Each subtrahend looks like a minimum, yet the subtraction can borrow. */
// lesser_signed(secret*, public, public) => leaks store
  and $15, %esi
  cmp %esi, %edx
  cmovg %esi, %edx
  sub %edx, %esi
  cmp $15, %esi
  jbe 1f
  publish %rdi
1:
  done
// lesser_of_low_halves(secret*, public, public) => leaks store
  and $15, %esi
  cmp %esi, %edx
  cmova %rsi, %rdx
  sub %rdx, %rsi
  cmp $15, %rsi
  jbe 1f
  publish %rdi
1:
  done
// lesser_of_an_earlier_round(secret*, public, public, public) => leaks store
  and $15, %esi
  xor %r8d, %r8d
2:
  mov %esi, %eax
  sub %r8d, %eax
  cmp $15, %eax
  jbe 1f
  publish %rdi
1:
  mov %edx, %r8d
  cmp %esi, %r8d
  cmova %esi, %r8d
  shr %esi
  dec %rcx
  jnz 2b
  done
