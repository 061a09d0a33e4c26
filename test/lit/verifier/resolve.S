// The PLT, ifuncs and function pointers.
// RUN: clang %x86_64 -c %s -o %t.o
// RUN: ld.lld -shared -znow %t.o -o %t.so
// RUN: ld.lld -shared -zlazy %t.o -o %t.lazy.so

.macro function name, type=@function
  .globl \name
  .type \name, \type
\name:
.endm

function wipes
  inc %rdi
  xor %edi, %edi
  ret
function spills
  push %rdi
  pop %rdi
  jmp wipes@PLT

// RUN: onsoc-verify --entry 'through_plt(secret)' %t.so | FileCheck %s --check-prefix=NOW
// NOW: through_plt: proved
// NOW-NEXT: assumes: 'wipes' binds to this file's definition
// RUN: not onsoc-verify --entry 'through_plt(secret)' %t.lazy.so | FileCheck %s --check-prefix=LAZY
// LAZY: call: {{.*}} (1 instruction)
// LAZY-NEXT: <through_plt>: jmp {{.*}} [rdi]
// RUN: not onsoc-verify --entry 'through_plt(public)' %t.lazy.so | grep -c 'through_plt: unknown'
function through_plt
  jmp wipes@PLT

// RUN: not onsoc-verify --entry 'through_ifunc(public)' %t.so | FileCheck %s --check-prefix=IFUNC
// RUN: not onsoc-verify --entry 'through_ifunc(public)' %t.o | FileCheck %s --check-prefix=IFUNC
// IFUNC: unknown: 'chosen' is an ifunc; say where it leads with --resolve
// RUN: onsoc-verify --entry 'through_ifunc(secret)' --entry 'chosen(secret)' --resolve chosen=wipes %t.so %t.o \
// RUN:   | FileCheck %s --check-prefix=CHOSEN
// CHOSEN: assumes: 'chosen' leads to wipes
// CHOSEN: 4 functions: 4 proved
// RUN: not onsoc-verify --entry 'through_ifunc(secret)' --resolve chosen=spills %t.so | grep -c '  store:'
// RUN: not onsoc-verify --entry 'through_ifunc(secret)' --resolve chosen=wipes %t.lazy.so | grep -c '  call:'
function chosen, @gnu_indirect_function
  ret

// Each function that a resolver may return is checked.
// RUN: not onsoc-verify --entry 'calls_either(secret)' --entry 'either(secret)' %t.so | FileCheck %s --check-prefix=EITHER
// RUN: not onsoc-verify --entry 'calls_either(secret)' --entry 'either(secret)' %t.o | FileCheck %s --check-prefix=EITHER
// EITHER: calls_either: leaks
// EITHER-NEXT: store:
// EITHER-NEXT: <spills>
// EITHER-NOT: unknown:
// EITHER: either (wipes): proved
// EITHER: either (spills): leaks
// RUN: onsoc-verify --entry 'calls_either(secret)' --resolve either=wipes %t.so
function either, @gnu_indirect_function
  mov wipes@GOTPCREL(%rip), %rax
  testb $1, features(%rip)
  cmovne spills@GOTPCREL(%rip), %rax
  ret
function calls_either
  jmp either@PLT
function through_ifunc
  jmp chosen@PLT

// The pointer's first value is followed, but it could be any other.
// RUN: not onsoc-verify --entry 'through_pointer(secret)' %t.so | FileCheck %s --check-prefix=POINTER
// RUN: ld.lld -static -e0 %t.o -o %t.static
// RUN: not onsoc-verify --entry 'through_pointer(secret)' %t.static | FileCheck %s --check-prefix=POINTER
// POINTER: store:
// POINTER: call:
// POINTER: add --resolve pointer=spills
// RUN: onsoc-verify --entry 'through_pointer(secret)' --resolve pointer=wipes %t.so | FileCheck %s --check-prefix=FIXED
// FIXED: assumes: the pointer at pointer leads to wipes
function through_pointer
  jmp *pointer(%rip)

// RUN: not onsoc-verify --entry 'wipes()' --resolve nothing=wipes %t.so 2>&1 | FileCheck %s --check-prefix=NO-SLOT
// NO-SLOT: error: --resolve: 'nothing' is not an ifunc, an import or a variable
// RUN: not onsoc-verify --entry 'wipes()' --resolve pointer=nothing %t.so 2>&1 | FileCheck %s --check-prefix=NO-TARGET
// NO-TARGET: error: --resolve: 'nothing' is not in any file

.data
pointer: .quad spills
features: .byte 0
