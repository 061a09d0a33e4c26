// Arithmetic leads from an ordinary variable, or from nothing, to a secret one. The address then goes
// through public memory, where only its provenance is followed. 0x20000 is also the address of code.
// RUN: clang %x86_64 -c %s -o %t.o
// RUN: ld.lld %t.o -e added -o %t --image-base=0x10000 --section-start=.text=0x20000 \
// RUN:   --section-start=below=0x40000 --section-start=secrets=0x60000 --section-start=above=0x80000 \
// RUN:   --section-start=more_secrets=0x80800
// RUN: sed -n 's/^  follow \([a-z_]*\),.*/\1(public*, public, secret*)/p' %s > %t.policy
// RUN: not onsoc-verify %t --policy %t.policy | FileCheck %s

// CHECK-DAG: : added: unknown
// CHECK-DAG: : subtracted: unknown
// CHECK-DAG: : from_secret: unknown
// CHECK-DAG: : joined: unknown
// CHECK-DAG: : in_steps: unknown
// CHECK-DAG: : flipped: unknown
// CHECK-DAG: : unbounded: unknown
// CHECK-DAG: : shifted: unknown
// CHECK-DAG: : in_a_vector: unknown
// CHECK-DAG: : in_bytes: unknown
// CHECK-DAG: : copied: unknown
// CHECK-DAG: : lent: unknown
// CHECK-DAG: : moved_later: unknown
// CHECK-DAG: : exact: leaks
// CHECK-DAG: : nearby: proved
// CHECK-DAG: : untouched: proved

// Runs the steps on the variable's address plus 0 or 8, and returns what the word at %rdi then leads to.
.macro follow name, start, steps, store="mov %rax, (%rdi)"
  .globl \name
  .type \name, @function
\name:
  mov (%rdx), %rax
  mov %rsi, %r8
  and $8, %esi
  lea \start(%rip), %rax
  add %rsi, %rax
  \steps
  \store
  mov (%rdi), %rax
  mov (%rax), %rax
  ret
  .size \name, . - \name
.endm

  .text
  follow added, first, "mov $0x20000, %ecx; add %rcx, %rax"
  follow subtracted, last, "mov $0x20000, %ecx; sub %rcx, %rax"
  follow from_secret, other_key, "mov $0x20000, %ecx; sub %rcx, %rax"
  follow joined, first, "test %esi, %esi; lea other_key(%rip), %rcx; cmovz %rcx, %rax; sub $0x20000, %rax"
  follow in_steps, first, ".rept 32; add $0x1000, %rax; .endr"
  follow flipped, first, "xor $0x20000, %rax"
  follow unbounded, first, "add %r8, %rax"
  follow shifted, first, "lea 0x6000(%rsi), %eax; shl $4, %eax"
  follow in_a_vector, first, ".rept 32; add $0x1000, %rax; .endr; movq %rax, %xmm0", "movups %xmm0, (%rdi)"
  follow in_bytes, first, "movq $0, (%rdi)", "movb $6, 2(%rdi)"
  follow copied, first, "xor $0x20000, %rax; mov %rax, -8(%rsp); lea -8(%rsp), %rsi; mov %rdi, %r9", "mov %r8d, %ecx; and $8, %ecx; rep movsb; mov %r9, %rdi"
  follow lent, first, "xor $0x20000, %rax; push %rdi; mov %rax, %rdi; xor %edx, %edx", "call *%r8; pop %rdi"
  follow exact, key, ""
  follow nearby, first, "add $16, %rax", "mov (%rax), %rax; ret"
  follow untouched, first, "", ""
  follow moved_later, first, "", "mov %rax, (%rdi); mov (%rdi), %rax; .rept 32; add $0x1000, %rax; .endr; mov (%rax), %rax; ret"

.macro variable name, section
  .section \section, "aw"
  .type \name, @object
\name:
  .zero 64
  .size \name, 64
.endm

  variable first, below
  variable key, secrets
  .org 0x800
  variable far_key, secrets
  variable last, above
  variable other_key, more_secrets

  .section .onsoc.annotations, ""
.irp name, far_key, key, other_key
  .ascii "onso"
  .long 1
  .dc.a \name
  .asciz "global \name 64 secret*"
.endr
