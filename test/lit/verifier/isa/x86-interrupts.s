// What masks and unmasks interrupts, and what else `popf` can change.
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

// nested(secret*) => proved
  pushfq
  pop %rdx
  cli
  pushfq
  mov (%rdi), %rax
  xor %eax, %eax
  popfq
  push %rdx
  popfq
  ret

.macro change_flags operation, bits
  pushfq
  \operation $\bits, (%rsp)
  popfq
  cli
  mov (%rdi), %rax
  xor %eax, %eax
  ret
.endm
// clears_the_interrupt_flag(secret*) => proved
  change_flags andq, ~0x200
// sets_the_direction_flag(secret*) => unknown "mode may change"
  change_flags orq, 0x400
// sets_the_trap_flag(secret*) => unknown "mode may change"
  change_flags xorq, 0x100

// flags_from_the_caller(secret*, public) => unknown "mode may change"
  push %rsi
  popfq
  ret

// padded_after_a_call(secret*) irqs-off => unknown "does not return"
  mov (%rdi), %rdi
  xor %edi, %edi
  call never_returns
  int3
  int3
.size padded_after_a_call, . - padded_after_a_call
