// RUN: clang %x86_64 -c %s -o %t.o
// RUN: onsoc-verify --dump-state --entry 'f(output*, secret*, public)' %t.o | FileCheck %s
// RUN: onsoc-verify --dump-state --format=json --entry 'f(output*, secret*, public)' %t.o \
// RUN:   | FileCheck %s --check-prefix=JSON

// CHECK:      rdx = [0x0, 0xc] by 0x4
// CHECK:      movl (%rsi, %rdx), %eax
// CHECK-NEXT: state:
// CHECK-NEXT: rax = secret in bytes 0xf
// CHECK:      rsp = &stack-0x10
// CHECK:      [stack-0x10] = &argument 1
// CHECK:      popq %rcx
// JSON: "states":
f:
  push %rdi
  and $12, %edx
  mov (%rsi,%rdx), %eax
  pop %rcx
  mov %eax, (%rcx)
  xor %eax, %eax
  ret
