// Arrays beside spill slots, stack arguments, and stacks that move at run time.
// RUN: %cases object,static %x86_64
#include "x86.inc"

// bytes_beside_a_spill(output*, public, secret) => unknown "slots around its array"
  push %rdi
  sub $64, %rsp
  movb $1, (%rsp,%rsi)
  add $64, %rsp
  pop %rax
  mov %rdx, (%rax)
  done
// bounded_words_beside_a_spill(output*, public, secret, public) => proved
  push %rdi
  sub $64, %rsp
  cmp $8, %rsi
  jae 1f
  mov %rcx, (%rsp,%rsi,8)
1:
  add $64, %rsp
  pop %rax
  mov %rdx, (%rax)
  done
// one_word_too_far(output*, public, secret, public) => leaks store
  push %rdi
  sub $64, %rsp
  cmp $8, %rsi
  ja 1f
  mov %rcx, (%rsp,%rsi,8)
1:
  add $64, %rsp
  pop %rax
  mov %rdx, (%rax)
  done
.macro append_and_test counter
  and $31, %esi
  mov %rsi, \counter(%rsp)
  movq $0, -48(%rsp)
  mov (%rdi), %al
  mov %al, -64(%rsp,%rsi)
  cmpb $0, -48(%rsp)
  je 1f
1:
  done
.endm
// buffer_ends_at_its_index(secret*, public) => leaks store
  append_and_test -56
// buffer_has_no_end(secret*, public) => leaks branch store
  append_and_test -72
// array_of_pointers_overwritten(output*, public, secret, public*) => leaks store
  mov %rdi, -8(%rsp)
  mov %rcx, -32(%rsp,%rsi,8)
  mov -8(%rsp), %rax
  mov %rdx, (%rax)
  done
// array_of_pointers_read(secret*, public) => leaks store
  mov %rdi, -8(%rsp)
  mov -32(%rsp,%rsi,8), %rcx
  publish %rcx
  done
// pointer_stored_far_below(secret*, public) => leaks store
  sub $4096, %rsp
  mov %rdi, 4000(%rsp,%rsi,8)
  mov (%rsp), %rcx
  publish %rcx
  add $4096, %rsp
  done
// pointer_copied_bytewise(secret*, public) => leaks store
  mov %rdi, -8(%rsp)
  xor %ecx, %ecx
1:
  movzbl -8(%rsp,%rcx), %eax
  mov %al, -32(%rsp,%rcx)
  inc %rcx
  cmp %rsi, %rcx
  jne 1b
  mov -32(%rsp), %rcx
  publish %rcx
  done
// structure_copied_bytewise(secret*, public) => unknown "slots around its array"
  mov %rdi, -8(%rsp)
  xor %ecx, %ecx
1:
  movzbl -16(%rsp,%rcx), %eax
  mov %al, -48(%rsp,%rcx)
  inc %rcx
  cmp %rsi, %rcx
  jne 1b
  mov -40(%rsp), %rcx
  publish %rcx
  done
// flag_at_a_negative_index(secret*, public) => leaks store
  movq $0, -24(%rsp)
  movb $1, -16(%rsp,%rsi)
  cmpq $0, -24(%rsp)
  je 1f
  publish %rdi
1:
  done
// slot_changed_through_memory(output*, public*, secret) => leaks store
  mov %rdi, -8(%rsp)
  lea -8(%rsp), %rax
  mov %rax, (%rsi)
  mov (%rsi), %rax
  mov %rsi, (%rax)
  mov -8(%rsp), %rax
  mov %rdx, (%rax)
  done
// saved_registers_are_in_no_array(output*, public, secret, public) => proved
  push %rbx
  mov %rdi, %rbx
  call fills_its_array
  mov %rdx, (%rbx)
  pop %rbx
  done
fills_its_array:
  push %rbx
  mov %rcx, -64(%rsp,%rsi,8)
  pop %rbx
  ret
// spilled_secret_indexes(public*, public, secret) => leaks store address
  mov %rdx, -64(%rsp,%rsi,8)
  mov -48(%rsp), %rax
  mov (%rdi,%rax), %rax
  done

// seventh_argument(0, 0, secret, 0, 0, 0, output*, secret*) => unused
  mov 8(%rsp), %rax
  mov %rdx, (%rax)
  done
// eighth_argument(0, 0, secret, 0, 0, 0, output*, secret*) => leaks store
  mov 16(%rsp), %rax
  mov %rdx, (%rax)
  done

// realigned(output*, public, secret) => proved
  push %rbp
  mov %rsp, %rbp
  and $-64, %rsp
  sub $64, %rsp
  mov %rsp, %rax
  or $8, %rax
  mov %rdi, (%rax)
  mov 8(%rsp), %rcx
  mov %rdx, (%rcx)
  leave
  done
// reaches_over_the_realignment(secret*) => unknown "only one name"
  push %rbp
  mov %rsp, %rbp
  push %rdi
  and $-32, %rsp
  mov (%rsp), %rcx
  publish %rcx
  leave
  done
// realigned_by_subtraction(output*, public, secret) => proved
  mov %rsp, %r11
  and $31, %r11
  add $64, %r11
  sub %r11, %rsp
  mov %r11, (%rsp)
  mov %rdx, (%rdi)
  mov (%rsp), %r11
  add %r11, %rsp
  done
// restored_by_another_amount(public, public) => unknown "return address"
  sub %rdi, %rsp
  add %rsi, %rsp
  ret
// probed(output*, public, secret) => proved
  push %rdi
  lea -65536(%rsp), %r11
1:
  sub $4096, %rsp
  orq $0, (%rsp)
  cmp %r11, %rsp
  jne 1b
  add $65536, %rsp
  pop %rax
  mov %rdx, (%rax)
  done
.macro allocating place:vararg
  push %rbp
  mov %rsp, %rbp
  push %rdi
  sub %rsi, %rsp
  sub $8, %rsp
  and $-16, %rsp
  mov %rsi, \place
  mov -8(%rbp), %rax
  mov %rdx, (%rax)
  leave
  done
.endm
// variable_length_array(output*, public, secret) => proved
  allocating (%rsp)
// just_past_a_variable_length_array(output*, public, secret) => unknown "slots around its array"
  allocating 8(%rsp,%rsi)
// other_stack(public*) => unknown "stack pointer"
  mov %rdi, %rsp
  ret

// What a callee has left below the stack pointer is still there.
.macro left_below_by_a_callee
  lea -100(%rsp), %rsi
  call 8f
.endm
// read_by_another_callee(secret*) => leaks store
  left_below_by_a_callee
  call 9f
  mov %rcx, -8(%rsp)
  xor %ecx, %ecx
  done
// read_once_the_stack_has_grown(secret*) => leaks store
  movzbl (%rdi), %eax
  xor %eax, %eax
  left_below_by_a_callee
  sub $256, %rsp
  call 9f
  add $256, %rsp
  mov %rcx, -8(%rsp)
  xor %ecx, %ecx
  done
// overwritten_on_one_path(secret*, public, public) => leaks store
  left_below_by_a_callee
  test %edx, %edx
  je 1f
  movq $0, (%rsi)
1:
  call 9f
  mov %rcx, -8(%rsp)
  xor %ecx, %ecx
  done
// overwritten_at_some_index(secret*, public, public) => leaks store
  left_below_by_a_callee
  and $1, %edx
  movb $0, (%rsi,%rdx)
  call 9f
  mov %rcx, -8(%rsp)
  xor %ecx, %ecx
  done
// found_through_public_memory(secret*, public, public*) => unknown "slots around its array"
  movzbl (%rdi), %eax
  xor %eax, %eax
  lea -100(%rsp), %rsi
  mov %rsi, (%rdx)
  mov %rdi, (%rsi)
  xor %esi, %esi
  xor %edi, %edi
  call 6f
  mov %rcx, -8(%rsp)
  xor %ecx, %ecx
  done
.macro hidden_from_the_calls hide, reveal
  movzbl (%rdi), %eax
  xor %eax, %eax
  lea -100(%rsp), %rsi
  mov %rdi, (%rsi)
  xor %edi, %edi
  \hide
  call 1f
  mov %rcx, -8(%rsp)
  xor %ecx, %ecx
  done
1:
  call 2f
  ret
2:
  \reveal
  jmp 9f
.endm
// found_by_a_rotated_address(secret*) => unknown "slots around its array"
  hidden_from_the_calls "rol $3, %rsi", "ror $3, %rsi"
// found_by_an_address_across_lanes(secret*) => leaks store
  hidden_from_the_calls "movq %rsi, %xmm0; pslldq $1, %xmm0; xor %esi, %esi", "psrldq $1, %xmm0; movq %xmm0, %rsi"
6:
  call 7f
  ret
7:
  mov (%rdx), %rsi
  jmp 9f
8:
  mov %rdi, (%rsi)
  ret
9:
  mov (%rsi), %rcx
  mov (%rcx), %rcx
  ret

// A byte that was written under the allocation's other name, and perhaps again.
.macro under_another_name rewrite:vararg
  mov %rsp, %r8
  and $16, %esi
  sub %rsi, %rsp
  mov %rdi, -16(%r8)
  \rewrite
  mov (%rsp), %rcx
  mov %r8, %rsp
  publish %rcx
  done
.endm
.macro clear_on_one_path
  test %edx, %edx
  je 1f
  movq $0, (%rsp)
1:
.endm
.macro clear_some_byte
  and $7, %edx
  movb $0, (%rsp,%rdx)
.endm
// renamed_and_cleared_on_one_path(secret*, public, public) => leaks store
  under_another_name clear_on_one_path
// renamed_and_cleared_in_part(secret*, public, public) => leaks store
  under_another_name clear_some_byte

/* The store may reach the slot of its own index, and the slots past it. */
// store_passes_its_index(secret*, public) => unknown "slots around its array"
  and $31, %esi
  mov %rsi, -56(%rsp)
  movq $0, -48(%rsp)
  movb $1, -64(%rsp,%rsi)
  cmpq $0, -48(%rsp)
  je 1f
  publish %rdi
1:
  done
// store_passes_its_index_then_table(secret*, public, public) => unknown "slots around its array"
  and $31, %esi
  mov %rsi, -56(%rsp)
  movq $0, -48(%rsp)
  movq $0, -40(%rsp)
  movb $1, -64(%rsp,%rsi)
  and $1, %edx
  cmpq $0, -48(%rsp,%rdx,8)
  je 1f
  publish %rdi
1:
  done
