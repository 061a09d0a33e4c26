// What masks and unmasks interrupts.
// RUN: %cases object %x86_64 --verify=--kernel

// masked(secret*) => proved
  pushfq
  cli
  mov (%rdi), %rax
  xor %eax, %eax
  popfq
  ret

// restored_too_soon(secret*) => leaks interrupts
  pushfq
  cli
  mov (%rdi), %rax
  popfq
  xor %eax, %eax
  ret

// enabled_too_soon(secret*) irqs-off => leaks interrupts
  mov (%rdi), %rax
  sti
  xor %eax, %eax
  ret
