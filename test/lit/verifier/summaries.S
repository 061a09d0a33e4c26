// A tree of 2^40 calls, and a chain that is deeper than the frames that a state keeps.
// RUN: %cases object %x86_64
#include "x86.inc"

.macro tree depth, leaf:vararg
  .rept \depth
  call 1f
  call 1f
  ret
1:
  .endr
  \leaf
  ret
.endm
// tree_adds(output*, secret*) => proved
  call 0f
  mov %rax, (%rdi)
  done
0:
  tree 40, add (%rsi), %rax
// tree_spills(secret*) => leaks store
  call 0f
  done
0:
  tree 40, publish %rdi
// tree_leaks_in_its_second_use(public*, secret*) => leaks store
  call 0b
  mov %rsi, %rdi
  call 0b
  done
// tree_overwrites(output*, secret) => leaks scratch
  call 0f
  xor %esi, %esi
  done
0:
  tree 40, add %rsi, (%rdi)

.macro chain depth, leaf:vararg
  .rept \depth
  call 1f
  ret
1:
  .endr
  \leaf
  ret
.endm
// chain_keeps_a_spill(output*, secret*) => proved
  push %rdi
  call 0f
  pop %rdi
  mov %rax, (%rdi)
  done
0:
  chain 200, mov (%rsi), %rax
// chain_changes_a_spill(public*, secret*) => leaks store
  push %rdi
  mov %rsp, %rcx
  call 0f
  pop %rcx
  publish %rcx
  done
0:
  chain 200, mov %rsi, (%rcx)
