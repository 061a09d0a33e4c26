// The `interrupts` rule, the kernel's thunks, and each variant of patched code.
// RUN: %cases object %x86_64 --verify=--kernel
#include "x86.inc"

// masks_first(output*, secret*) => proved
  call __fentry__
  pushf
  cli
  mov (%rsi), %rax
  mov %rax, (%rdi)
  xor %eax, %eax
  popf
  jmp __x86_return_thunk
// masks_too_late(secret*) => leaks interrupts
  mov (%rdi), %rax
  cli
  done
// wipes_too_late(secret*) => leaks interrupts
  pushf
  cli
  mov (%rdi), %rax
  popf
  done
// masks_on_one_path(secret*, public) => leaks interrupts
  test %rsi, %rsi
  je 1f
  cli
1:
  cmpq $0, (%rdi)
  done
// callee_may_unmask(secret*) irqs-off => leaks interrupts
  push %rbx
  mov %rdi, %rbx
  xor %edi, %edi
  call elsewhere
  mov (%rbx), %rax
  pop %rbx
  done
// debug_register_is_on_chip(secret*) irqs-off => proved
  mov (%rdi), %rax
  mov %rax, %dr0
  done
// debug_register_is_secret(public*) irqs-off => leaks store
  xor %eax, %eax
  mov %rax, %dr0
  mov %dr0, %rax
  mov %rax, (%rdi)
  done
// traced_with_a_secret(secret) irqs-off => leaks call
  call __fentry__
  xor %edi, %edi
  ret
// return_thunk_returns(secret) irqs-off => leaks residue
  jmp __x86_return_thunk
// indirect_thunk_calls(secret*) irqs-off => leaks store
  lea leaks(%rip), %r11
  call __x86_indirect_thunk_r11
  ret
leaks:
  publish %rdi
  done

.macro static_branch target, instruction:vararg
1:
  \instruction
  .pushsection __jump_table, "aw"
  .long 1b - ., \target - .
  .quad 0
  .popsection
.endm
// branch_may_be_patched_in(secret*) irqs-off => leaks store
  static_branch leaks, .nops 5
  ret
// branch_may_be_patched_out(secret*) irqs-off => leaks store
  static_branch 2f, jmp 2f
  publish %rdi
2:
  done
// fault_handler(secret*, public*) irqs-off => leaks store
1:
  mov (%rsi), %rcx
  ret
  .pushsection __ex_table, "a"
  .long 1b - ., leaks - ., 0
  .popsection

// interruptible_only_within_a_loop(secret*, public) => leaks interrupts
1:
  dec %rsi
  je 2f
  mov (%rdi), %rax
  jmp 1b
2:
  xor %eax, %eax
  ret
