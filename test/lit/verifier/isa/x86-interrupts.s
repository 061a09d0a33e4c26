// What masks and unmasks interrupts.
// RUN: clang %x86_64 -c %s -o %t.o
// RUN: python3 %S/Inputs/verdicts.py %s %t.o --kernel

.macro function name
  .globl \name
  .type \name, %function
\name:
.endm

// ENTRY: masked(secret*) => proved
function masked
  pushfq
  cli
  mov (%rdi), %rax
  xor %eax, %eax
  popfq
  ret

// ENTRY: restored_too_soon(secret*) => leaks interrupts
function restored_too_soon
  pushfq
  cli
  mov (%rdi), %rax
  popfq
  xor %eax, %eax
  ret

// ENTRY: enabled_too_soon(secret*) irqs-off => leaks interrupts
function enabled_too_soon
  mov (%rdi), %rax
  sti
  xor %eax, %eax
  ret
