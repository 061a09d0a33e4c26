// The distance between two globals is here also the address of code. What it leads to is still secret.
// RUN: clang %x86_64 -c %s -o %t.o
// RUN: ld.lld %t.o -e added -o %t --image-base=0x10000 --section-start=.text=0x20000 \
// RUN:   --section-start=below=0x40000 --section-start=secrets=0x60000 --section-start=above=0x80000 \
// RUN:   --section-start=more_secrets=0x80800
// RUN: not onsoc-verify %t --entry 'added(public*, public, secret*)' --entry 'subtracted(public*, public, secret*)' \
// RUN:   --entry 'from_secret(public*, public, secret*)' --entry 'control(public*, public, secret*)' | FileCheck %s

// CHECK-DAG: added: leaks
// CHECK-DAG: subtracted: leaks
// CHECK-DAG: from_secret: leaks
// CHECK-DAG: control: proved

// Passes an address through public memory, and returns what it leads to.
.macro follow name, start, operation, distance
  .globl \name
  .type \name, @function
\name:
  mov (%rdx), %rax
  and $8, %esi
  lea \start(%rip), %rax
  add %rsi, %rax
  mov $\distance, %ecx
  \operation %rcx, %rax
  mov %rax, (%rdi)
  mov (%rdi), %rax
  mov (%rax), %rax
  ret
  .size \name, . - \name
.endm

  .text
  follow added, first, add, 0x20000
  follow subtracted, last, sub, 0x20000
  follow from_secret, other_key, sub, 0x20000
  follow control, first, add, 16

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
  .ascii "onso"
  .long 1
  .dc.a far_key
  .asciz "global far_key 64 secret*"
  .ascii "onso"
  .long 1
  .dc.a key
  .asciz "global key 64 secret*"
  .ascii "onso"
  .long 1
  .dc.a other_key
  .asciz "global other_key 64 secret*"
