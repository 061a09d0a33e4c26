// Instructions that the execution test cannot run, or whose state it cannot see.
// RUN: clang %x86_64 -c %s -o %t.o
// RUN: python3 %S/Inputs/verdicts.py %s %t.o

.macro function name
  .globl \name
  .type \name, %function
\name:
.endm

// ENTRY: debug_register_is_secret(public*) => leaks store
function debug_register_is_secret
  mov %dr2, %rax
  mov %rax, (%rdi)
  xor %eax, %eax
  ret

// ENTRY: debug_register_keeps_a_secret(secret) => proved
function debug_register_keeps_a_secret
  mov %rdi, %dr0
  xor %edi, %edi
  ret

// ENTRY: segment_base_is_part_of_an_address(secret) => leaks address residue
function segment_base_is_part_of_an_address
  wrgsbase %rdi
  mov %gs:8, %rax
  ret

// ENTRY: stack_protector(public*) => proved
function stack_protector
  mov %fs:40, %rax
  mov %rax, (%rdi)
  ret

// ENTRY: saves_every_register(public*, secret*) => leaks store
function saves_every_register
  vmovdqu64 (%rsi), %zmm30
  xsave (%rdi)
  vpxord %xmm30, %xmm30, %xmm30
  ret

// ENTRY: comparison_stops_early(public*, secret*, public) => leaks branch
function comparison_stops_early
  mov %rdx, %rcx
  repe cmpsb
  xor %eax, %eax
  ret

// ENTRY: comparison_of_public_strings(public*, public*, public) => proved
function comparison_of_public_strings
  mov %rdx, %rcx
  repe cmpsb
  ret

// ENTRY: inexact_flag_remembers(secret) => leaks residue
function inexact_flag_remembers
  cvtsi2ss %rdi, %xmm0
  pxor %xmm0, %xmm0
  xor %edi, %edi
  ret

// ENTRY: inexact_flag_restored(secret) => proved
function inexact_flag_restored
  stmxcsr -4(%rsp)
  cvtsi2ss %rdi, %xmm0
  ldmxcsr -4(%rsp)
  pxor %xmm0, %xmm0
  xor %edi, %edi
  ret

// ENTRY: backwards(public) => unknown
function backwards
  std
  ret

// Capstone calls this a near jump.
// ENTRY: far_jump(public*) => unknown
function far_jump
  ljmpl *(%rdi)

// Capstone takes this for rdrand.
// ENTRY: newer_than_capstone(public) => unknown
function newer_than_capstone
  senduipi %rdi
  ret
