// Paths are pruned only where they cannot be taken, and loops are followed to any length.
// RUN: %cases object,static,pie %x86_64
#include "x86.inc"

// fixed_value_prunes(secret*, 128) => unused
  cmp $256, %esi
  jne 1f
  publish %rdi
1:
  done
// fixed_value_selects(secret*, 0x100) => leaks store
  cmp $256, %esi
  jne 1f
  publish %rdi
1:
  done
// range_prunes(secret*, public) => unused
  cmp $10, %rsi
  ja 1f
  lea 5(%rsi), %rcx
  cmp $15, %rcx
  jbe 1f
  publish %rdi
1:
  done
// signed_is_not_unsigned(secret*, public) => leaks store
  cmp $10, %rsi
  jg 1f
  cmp $10, %rsi
  jbe 1f
  publish %rdi
1:
  done
// low_half_is_not_the_whole(secret*, public) => leaks store
  test %esi, %esi
  jne 1f
  test %rsi, %rsi
  je 1f
  publish %rdi
1:
  done
// a_pointer_may_be_null(secret*, output*) => leaks store
  test %rsi, %rsi
  jne 1f
  publish %rdi
1:
  done
// a_variable_may_change(secret*) => leaks store
  cmpq $0, zero(%rip)
  je 1f
  publish %rdi
1:
  done
// a_constant_may_not(secret*) => unused
  cmpq $0, constant(%rip)
  je 1f
  publish %rdi
1:
  done

// after_a_million_rounds(secret*) => leaks store
  xor %ecx, %ecx
1:
  inc %ecx
  cmp $1000000, %ecx
  jne 2f
  publish %rdi
2:
  cmp $2000000, %ecx
  jne 1b
  done
// copies_drift_apart(secret*, public) => leaks store
  mov %rsi, %rcx
1:
  cmp %rsi, %rcx
  je 2f
  publish %rdi
2:
  inc %rcx
  test $1, %r8b
  jne 1b
  done
// down_a_chain_of_registers(public*, public, secret) => leaks store
1:
  mov %r8, (%rdi)
  mov %r9, %r8
  mov %r10, %r9
  mov %rdx, %r10
  dec %rsi
  jne 1b
  .irp register, r8, r9, r10
  xor %\register, %\register
  .endr
  done
// counter_stops_short(secret*[400000:400008]) => proved
  xor %ecx, %ecx
1:
  lea (%rdi,%rcx), %rsi
  publish %rsi
  add $8, %rcx
  cmp $400000, %rcx
  jne 1b
  done
// counter_gets_there(secret*[400000:400008]) => leaks store
  xor %ecx, %ecx
1:
  lea (%rdi,%rcx), %rsi
  publish %rsi
  add $8, %rcx
  cmp $400008, %rcx
  jne 1b
  done
// constant_again_by_comparison(public*) => unused
  mov $5, %ecx
1:
  mov (%rdi), %ecx
  cmp $5, %ecx
  je 1b
  ret
// loop_with_two_entries(public*, public, secret) => leaks store
  xor %eax, %eax
  test $1, %sil
  je 2f
1:
  mov %rax, (%rdi)
2:
  mov %rdx, %rax
  dec %rsi
  jne 1b
  done
// secret_count(output*, public*, secret) => leaks branch address
  mov %rdx, %rcx
  rep movsb
  movb $0, (%rdi)
  xor %edi, %edi
  xor %esi, %esi
  xor %ecx, %ecx
  done

.macro dispatch last
  cmp $\last, %esi
  ja 1f
  mov %esi, %esi
  lea 3f(%rip), %rcx
  movslq (%rcx,%rsi,4), %rax
  add %rcx, %rax
  jmp *%rax
2:
  publish %rdi
1:
  done
  .pushsection .rodata
3:
  .long 1b - 3b, 1b - 3b, 2b - 3b
  .popsection
.endm
// table_without_the_leak(secret*, public) => unused
  dispatch 1
// table_with_the_leak(secret*, public) => leaks store
  dispatch 2
// table_without_a_bound(secret*, public) => unknown "target of a jump"
  lea constant(%rip), %rcx
  add (%rcx,%rsi,8), %rcx
  jmp *%rcx
// label_kept_in_memory(public*, secret*) => unknown "target of a jump"
  mov %rsi, %r10
  xor %esi, %esi
  lea 1f(%rip), %rax
  mov %rax, (%rdi)
  jmp *(%rdi)
1:
  publish %r10
  done
// returns_into_itself(secret*) => leaks store
  lea 1f(%rip), %rax
  push %rax
  ret
1:
  publish %rdi
  done
// traps_with_a_secret(secret) => leaks call
  ud2
// traps_without(public) => unused
  ud2
// changes_its_code() => unknown "overwritten"
  movb $0x90, 1f(%rip)
1:
  ret
// runs_off_the_end() => unknown "leaves the file's code"
  nop

.section .rodata
constant: .quad 0
.data
zero: .quad 0
