// Under the waiver, a store to the stack is forgiven only if nothing of it is left.
// RUN: %cases object,static %x86_64 --verify=--allow=wiped-store
#include "x86.inc"

.macro spill place
  mov (%rdi), %rax
  mov %rax, \place
  xor %eax, %eax
.endm

// overwritten(secret*) => proved
  spill -8(%rsp)
  movq $7, -8(%rsp)
  ret
// last_byte_left(secret*) => leaks store
  spill -8(%rsp)
  mov %eax, -8(%rsp)
  mov %ax, -4(%rsp)
  mov %al, -2(%rsp)
  ret
// overwritten_by_a_secret(secret*) => leaks store
  spill -8(%rsp)
  spill -8(%rsp)
  ret
// early_return(secret*, public) => leaks store
  spill -8(%rsp)
  test %esi, %esi
  jz 1f
  mov %rax, -8(%rsp)
1:ret
// wiped_at_some_index(secret*, public) => leaks store
  spill -8(%rsp)
  and $8, %esi
  mov %rax, -16(%rsp,%rsi)
  ret
// stored_at_some_index(secret*, public) => proved
  and $8, %esi
  spill "-16(%rsp,%rsi)"
  mov %rax, -16(%rsp)
  mov %rax, -8(%rsp)
  ret
// stored_at_any_index(secret*, public) => leaks store
  spill "-64(%rsp,%rsi)"
  mov %rax, -64(%rsp)
  ret
// secret_index(secret*) => leaks address
  mov (%rdi), %rax
  and $8, %eax
  movq $0, -16(%rsp,%rax)
  done

spilling_callee:
  sub $40, %rsp
  spill 8(%rsp)
  add $40, %rsp
  ret
// dead_frame_left(secret*) => leaks store
  call spilling_callee
  ret
// dead_frame_wiped(secret*) => proved
  call spilling_callee
  mov %rax, -40(%rsp)
  ret
// dead_frame_wiped_between_calls(secret*) => leaks store
  call spilling_callee
  mov %rax, -40(%rsp)
  call spilling_callee
  ret
// wiped_by_a_string_store(secret*) => proved
  call spilling_callee
  lea -128(%rsp), %rdi
  mov $16, %ecx
  rep stosq
  ret
// wiped_for_some_length(secret*, public) => leaks store
  call spilling_callee
  lea -128(%rsp), %rdi
  mov %rsi, %rcx
  rep stosq
  ret

realigning_callee:
  push %rbp
  mov %rsp, %rbp
  and $-32, %rsp
  spill -32(%rsp)
  leave
  ret
.macro wipe_below words
  mov $-\words, %rcx
1:mov %rax, (%rsp,%rcx,8)
  inc %rcx
  jnz 1b
  ret
.endm
// realigned_and_wiped(secret*) => proved
  call realigning_callee
  wipe_below 10
// realigned_and_wiped_too_little(secret*) => leaks store
  call realigning_callee
  wipe_below 6
