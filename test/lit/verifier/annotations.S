// Every kind of record in the annotation section.
// RUN: clang %x86_64 -I%S/Inputs -c %s -o %t.o
// RUN: not onsoc-verify %t.o | FileCheck %s --check-prefixes=CHECK,OBJECT
// RUN: clang %x86_64 -I%S/Inputs -DELSEWHERE -c %s -o %t.other.o
// RUN: ld.lld -e0 --section-start=.onsoc.onchip=0x20000000 %t.o %t.other.o -o %t
// RUN: not onsoc-verify %t | FileCheck %s --check-prefixes=CHECK,LINKED
// RUN: not onsoc-verify --allow=store:waives %t.o | FileCheck %s --check-prefix=ALLOWED
#include "records.inc"
#include "x86.inc"

.macro function name, kinds
  .globl \name
  .type \name, @function
\name:
  record \name, "function \name\kinds"
.endm
.macro mark text
9:
  nop
  record 9b, "mark \text"
.endm

#ifndef ELSEWHERE
// CHECK-LABEL: placed: proved
function placed, "(secret@xmm3:8+r10, output*@stack+8) -> output@rax:4"
  mov 16(%rsp), %rcx
  mov %r10, (%rcx)
  movd %xmm3, %eax
  xorps %xmm3, %xmm3
  xor %r10d, %r10d
  ret

// CHECK-LABEL: result_is_too_wide: leaks
// CHECK-NEXT: residue:
function result_is_too_wide, "(secret@rax) -> output@rax:4"
  ret

// CHECK-LABEL: secret_local: leaks
// CHECK-NEXT: store: {{.*}} (1 instruction)
// CHECK-NEXT: movl %eax
function secret_local, "()"
  mark "secret %ah"
  mov %al, (%rdi)
  mov %eax, (%rdi)
  done

// CHECK-LABEL: one_copy_is_declassified: leaks
// CHECK-NEXT: store: {{.*}} (1 instruction)
// CHECK-NEXT: movq %rdx
// CHECK: assumes: the value at one_copy_is_declassified+0x3 is declassified
function one_copy_is_declassified, "(secret@rdx)"
  mov %rdx, %rax
  mark "public %rax"
  mov %rax, (%rdi)
  mov %rdx, (%rdi)
  done

// CHECK-LABEL: annotated_fields: proved
// CHECK: assumes: the pointer at annotated_fields+0x8 is output*
function annotated_fields, "(public*@rdi)"
  mov (%rdi), %rsi
  mark "secret* %rsi"
  mov 8(%rdi), %rcx
  mark "output* %rcx"
  mov (%rsi), %rax
  mov %rax, 8(%rcx)
  done

// CHECK-LABEL: may_be_one_buffer: proved
// CHECK-NEXT: assumes: a public argument leads to public data, and not into a secret
function may_be_one_buffer, "(secret*@rdi)"
  publish %rsi
  done

// CHECK-LABEL: secret_field: leaks
function secret_field, "(public*@rdi)"
  mark "secret* %rdi"
  publish %rdi
  done

// CHECK-LABEL: public_neighbour: proved
function public_neighbour, "(public@rdi)"
  lea neighbour(%rdi), %rcx
  publish %rcx
  done

// CHECK-LABEL: index_folded_into_the_address: leaks
function index_folded_into_the_address, "(public@rdi)"
  lea key - 8(%rdi), %rcx
  publish %rcx
  done

// CHECK-LABEL: back_from_the_end: leaks
function back_from_the_end, "(public@rdi)"
  lea key + 32(%rip), %rcx
  sub %rdi, %rcx
  publish %rcx
  done

// CHECK-LABEL: absolute_address_escapes: leaks
function absolute_address_escapes, "(public*@rdi)"
  movq $key, (%rdi)
  mov (%rdi), %rcx
  publish %rcx
  done

// CHECK-LABEL: variable_from_elsewhere: leaks
// CHECK: from the variable 'other_key'
function variable_from_elsewhere, "()"
  mov other_key@GOTPCREL(%rip), %rcx
  publish %rcx
  done

// CHECK-LABEL: on_chip_table: proved
// CHECK: assumes: the linker script puts 'table' in on-chip memory
function on_chip_table, "(secret@rdx)"
  lea table(%rip), %rax
  mov %dl, (%rax,%rdx)
  done

// CHECK-LABEL: beside_the_table: leaks
// CHECK-NEXT: store:
// CHECK: address:
function beside_the_table, "(secret@rdx)"
  lea table(%rip), %rax
  and $15, %edx
  mov %dl, 256(%rax,%rdx)
  done

// OBJECT-LABEL: weak_constant: leaks
// LINKED-LABEL: weak_constant: proved
function weak_constant, "(secret*@rdi)"
  cmpb $0, debugging(%rip)
  je 1f
  publish %rdi
1:
  done

// CHECK-LABEL: uses_a_declassified_result: proved
function uses_a_declassified_result, "(secret@rdx)"
  call declassifies
  mov %rax, (%rdi)
  ret
function declassifies, "(secret@rdx) -> output@rax"
  mov %rdx, %rax
  xor %edx, %edx
  ret

// OBJECT-LABEL: calls_an_extern: proved
// OBJECT: assumes: 'helper' is defined elsewhere, and keeps to its annotations
// LINKED-LABEL: calls_an_extern: leaks
function calls_an_extern, "(secret@rdx) -> secret@rax"
  jmp helper
record 0, "extern helper(secret@rdx) -> secret@rax"

// CHECK-LABEL: extern_sees_more: leaks
// OBJECT-NEXT: call:
function extern_sees_more, "(secret@r8) -> secret@rax"
  jmp helper

// CHECK-LABEL: waives: leaks
// CHECK: note: the file waives 'store', which counts only with --allow=store:waives
// ALLOWED-LABEL: secret_field: leaks
// ALLOWED-LABEL: waives: proved
// ALLOWED-NEXT: waived: store:
function waives, "(secret*@rdi)"
  publish %rdi
  done
record waives, "allow store"

// Only a linked file shows all who call a function.
// CHECK-LABEL: called_by_checked: proved
// OBJECT-LABEL: called_by_unchecked: proved
// LINKED-LABEL: called_by_unchecked: unknown
// LINKED-NEXT: is called by a function that is not checked
// LINKED-LABEL: address_in_code: unknown
// LINKED-NEXT: its address is taken
// LINKED-LABEL: address_in_data: unknown
.irp name, called_by_checked, called_by_unchecked, address_in_code, address_in_data
function \name, "() irqs-off"
  ret
.endr
// RUN: not onsoc-verify --kernel %t | FileCheck %s --check-prefix=KERNEL
// KERNEL-LABEL: checked_caller: leaks
// KERNEL-NEXT: interrupts: {{.*}} (1 instruction)
// KERNEL-NEXT: <checked_caller>: call
function checked_caller, "()"
  call called_by_checked
  cli
  jmp called_by_checked
unchecked_caller:
  lea address_in_code(%rip), %rax
  jmp called_by_unchecked

// The declaration is all that says to check this definition.
// LINKED-LABEL: helper: leaks

.data
  .quad address_in_data
neighbour: .zero 32
  .size neighbour, 32
key: .zero 32
follower: .zero 8
record key, "global key 32 secret*"
record 0, "global other_key 0 secret*"
.section .onsoc.onchip, "aw"
table: .zero 256 + 16
record table, "global table 256 onchip*"
.section .rodata
.weak debugging
debugging: .byte 0
  .size debugging, 1

#else
.globl helper, other_key
helper:
  mov %rdx, -8(%rsp)
  done
.data
other_key: .zero 16
  .size other_key, 16
#endif
