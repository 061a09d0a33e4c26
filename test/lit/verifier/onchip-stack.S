// Secrets may lie in what onsoc_onchip_acquire returns, until the stack pointer leaves it.
// RUN: %cases object %x86_64
#include "x86.inc"

.macro switch acquired, used
  push %rbp
  push %rbx
  push %r12
  mov %rdi, %rbx
  mov $\acquired, %edi
  call onsoc_onchip_acquire
  mov %rax, %r12
  mov %rsp, %rbp
  lea \used(%rax), %rsp
.endm
.macro switch_back
  mov %rbp, %rsp
  mov %r12, %rdi
  mov $64, %esi
  call onsoc_onchip_release
  pop %r12
  pop %rbx
  pop %rbp
  ret
.endm
.macro spill place
  mov (%rbx), %rax
  mov %rax, \place
  xor %eax, %eax
.endm

// spills_and_wipes(secret*) => proved
  switch 64, 64
  spill -64(%rsp)
  mov %rax, -64(%rsp)
  switch_back
// does_not_wipe(secret*) => leaks store
  switch 64, 64
  spill -64(%rsp)
  switch_back
// spills_below_it(secret*) => leaks store
  switch 64, 64
  spill -72(%rsp)
  mov %rax, -72(%rsp)
  switch_back
// spills_above_it(secret*) => leaks store
  switch 64, 64
  spill (%rsp)
  mov %rax, (%rsp)
  switch_back
// spills_to_the_ordinary_stack(secret*) => leaks store
  switch 64, 64
  spill -8(%rbp)
  mov %rax, -8(%rbp)
  switch_back
// leaves_a_register(secret*) => leaks call residue
  switch 64, 64
  mov (%rbx), %r8
  switch_back
// secret_index_shows_in_what_is_left(secret*) => leaks store
  switch 64, 64
  mov (%rbx), %rax
  and $8, %eax
  movq $1, -16(%rsp,%rax)
  xor %eax, %eax
  switch_back
// secret_index_and_wipe(secret*) => proved
  switch 64, 64
  mov (%rbx), %rax
  and $8, %eax
  movq $1, -16(%rsp,%rax)
  xor %eax, %eax
  mov %rax, -16(%rsp)
  mov %rax, -8(%rsp)
  switch_back
