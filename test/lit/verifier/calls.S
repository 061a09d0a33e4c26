// Calls within the file, to the C library, and to code of which nothing is known.
// RUN: %cases object,shared %x86_64
#include "x86.inc"

.macro keeping_key
  push %rbx
  mov %rdi, %rbx
  xor %edi, %edi
.endm
.macro leak_unless_zero operand
  cmpq $0, \operand
  je 1f
  publish %rbx
1:
.endm

// callee_in_each_context(secret*, public*) => proved
  call reads@PLT
  mov %rsi, %rdi
  call reads@PLT
  mov %rax, (%rsi)
  done
// reads(secret*) -> secret => proved
  mov (%rdi), %rax
  ret
// tail_call_leaves_a_secret(secret*) => leaks residue
  jmp reads@PLT

// unknown_callee(secret*) => unused
  keeping_key
  call elsewhere@PLT
  pop %rbx
  ret
// unknown_callee_sees_a_register(secret) => leaks call
  keeping_key
  call elsewhere@PLT
  pop %rbx
  ret
// unknown_callee_gets_the_key(secret*) => unknown "pointer to secrets"
  jmp elsewhere@PLT
// unknown_callee_gets_the_output(output*) => unused
  jmp elsewhere@PLT
// unknown_callee_returns_the_output(output*) => leaks store
  push %rax
  call elsewhere@PLT
  publish %rax
  pop %rcx
  done
// callback(public*) => unused
  jmp *%rdi
// secret_callback(secret) => leaks branch call residue
  jmp *%rdi
// local_may_be_an_argument(secret*) => unknown "spill slots"
  keeping_key
  push $0
  sub $512, %rsp
  call elsewhere@PLT
  leak_unless_zero 512(%rsp)
  add $520, %rsp
  pop %rbx
  done
// local_is_lent(secret*) => leaks store
  keeping_key
  push $0
  mov %rsp, %rdi
  sub $512, %rsp
  call elsewhere@PLT
  leak_unless_zero 512(%rsp)
  add $520, %rsp
  pop %rbx
  done
// local_below_the_lent_one(secret*) => unknown "spill slots"
  keeping_key
  push $0
  mov %rsp, %rdi
  push $0
  sub $504, %rsp
  call elsewhere@PLT
  leak_unless_zero 504(%rsp)
  add $520, %rsp
  pop %rbx
  done
// local_is_lent_on_the_stack(secret*) => leaks store
  keeping_key
  push $0
  mov %rsp, %rax
  sub $504, %rsp
  push %rax
  call elsewhere@PLT
  leak_unless_zero 512(%rsp)
  add $520, %rsp
  pop %rbx
  done
// callee_owns_its_arguments(secret*) => unknown "spill slots"
  keeping_key
  push $0
  call elsewhere@PLT
  pop %rcx
  leak_unless_zero %rcx
  pop %rbx
  done
// callee_owns_what_is_below(secret*) => leaks store
  keeping_key
  movq $0, -64(%rsp)
  call elsewhere@PLT
  leak_unless_zero -64(%rsp)
  pop %rbx
  done
// key_in_a_variable(secret*) => unknown "in memory may reach"
  mov %rdi, variable(%rip)
  xor %edi, %edi
  jmp elsewhere@PLT
// key_in_a_structure(secret*) => unknown "in memory may reach"
  push %rdi
  mov %rsp, %rdi
  call elsewhere@PLT
  pop %rcx
  ret
// key_after_a_hole_in_a_structure(secret*) => unknown "in memory may reach"
  push %rdi
  lea -8(%rsp), %rdi
  sub $512, %rsp
  call elsewhere@PLT
  add $520, %rsp
  ret
// key_as_a_stack_argument(secret*) => unknown "on the stack may reach"
  push %rdi
  xor %edi, %edi
  call elsewhere@PLT
  pop %rcx
  ret
// key_is_spilled(secret*) -> secret => unknown "is a spill"
  push %rdi
  xor %edi, %edi
  call elsewhere@PLT
  mov (%rsp), %rax
  mov (%rax), %rax
  pop %rcx
  ret
// key_is_popped_and_used(secret*) -> secret => unknown "on the stack may reach"
  push %rdi
  xor %edi, %edi
  call elsewhere@PLT
  pop %rax
  mov (%rax), %rax
  ret
// does_not_return(secret*) => unused
  keeping_key
  call abort@PLT
  publish %rbx

// copies_public_data(output*, public*, public) => unused
  jmp memcpy@PLT
// copies_to_an_output(output*, secret*, public) => leaks residue
  jmp memcpy@PLT
// copies_to_dram(public*, secret*, 16) => leaks store residue
  jmp memmove@PLT
// copies_nothing(public*, secret*, 0) => unused
  jmp memcpy@PLT
// copies_a_pointer(secret*) => leaks store
  push %rdi
  mov %rsp, %rsi
  push %rax
  mov %rsp, %rdi
  mov $8, %edx
  call memcpy@PLT
  pop %rcx
  publish %rcx
  pop %rcx
  done
// wipes(secret*, 0, public) => proved
  jmp memset@PLT
// compares_secrets(secret*, public*, 16) -> output => leaks branch residue
  jmp memcmp@PLT

/* Each level saves rbx, and all but the first find in it what \kept was. */
.macro recursion kept
0:
  push %rbx
  mov \kept, %rbx
  dec %rsi
  je 1f
  call 0b
1:
  pop %rbx
  done
.endm
// recurses(output*, public, secret) => unused
  recursion %rsi
// recurses_over_a_secret(output*, public, secret) => leaks store
  recursion %rdx
// leaks_only_far_down(secret*) => leaks store
  xor %esi, %esi
0:
  inc %esi
  cmp $1000, %esi
  je 1f
  call 0b
  done
1:
  publish %rdi
  done
// leaks_only_far_up(secret*, public) => leaks store
0:
  xor %ecx, %ecx
  dec %rsi
  je 1f
  call 0b
  inc %ecx
  cmp $1000, %ecx
  jne 1f
  publish %rdi
1:
  done
// jumps_to_its_own_return_address(secret*) => leaks store
  xor %esi, %esi
0:
  test %esi, %esi
  jne 1f
  inc %esi
  call 0b
1:
  inc %esi
  cmp $3, %esi
  jne 2f
  publish %rdi
2:
  done
.macro passing_its_stack_down
  push %rdi
  mov %rsp, %rdi
0:
  push (%rdi)
  mov %rsp, %rdi
  dec %rsi
  je 1f
  call 0b
1:
  pop %rcx
.endm
// reads_its_callers_stack(secret*, public) => leaks store "its caller's stack"
  passing_its_stack_down
  publish %rcx
  xor %eax, %eax
  ret
/* The first callee may keep the address for the second. */
// lent_earlier(secret*) => unknown "spill slots"
  push %rbx
  mov %rdi, %rbx
  push $0
  mov %rsp, %rdi
  sub $512, %rsp
  call elsewhere@PLT
  movq $0, 512(%rsp)
  xor %edi, %edi
  xor %esi, %esi
  xor %edx, %edx
  xor %ecx, %ecx
  xor %r8d, %r8d
  xor %r9d, %r9d
  call elsewhere@PLT
  leak_unless_zero 512(%rsp)
  add $520, %rsp
  pop %rbx
  done

.data
variable: .quad 0
