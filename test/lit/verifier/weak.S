// The linker may replace a weak function, so a call to one is also a call to unknown code.
// RUN: %cases object %x86_64
#include "x86.inc"

// passes_nothing(public) => unused
  jmp harmless
// passes_a_secret(secret) => leaks call residue
  jmp harmless
// passes_the_key(secret*) => unknown "passed to 'harmless'"
  jmp harmless
// through_an_alias(secret*) => unknown "passed to 'weak_name'"
  jmp weak_name
// trusts_the_result(public, public, public, public, public, public, secret*) => leaks store
  push %rbx
  mov 16(%rsp), %rbx
  call harmless
  test %eax, %eax
  je 1f
  publish %rbx
1:
  pop %rbx
  done
// this_definition_counts_too(output*) => leaks store
  jmp leaky

.weak harmless, leaky, weak_name
harmless:
  xor %edi, %edi
  done
leaky:
  publish %rdi
  done
.globl s
s:
weak_name:
  ret
