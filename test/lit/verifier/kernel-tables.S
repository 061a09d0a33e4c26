// Alternatives and warnings, in each layout that Linux has given their tables.
// RUN: for linux in 601 612 703; do for verbose in 0 1; do \
// RUN:   %cases object %x86_64 -DLINUX=$linux -DVERBOSE=$verbose --verify=--kernel || exit; \
// RUN: done; done

// RUN: %stock-cc %x86_64 -I%S/Inputs -DLINUX=0 -c %s -o %t.o
// RUN: not onsoc-verify --entry 'leaks(secret*)' %t.o 2>&1 | FileCheck %s
// CHECK: .altinstructions is not laid out as in Linux 6.1 to 7.3
#include "x86.inc"

leaks:
  publish %rdi
  done

// Read in the wrong layout, the feature's bytes would be the lengths.
.macro alternative replacement:vararg
1:
  .nops 8
  .pushsection .altinstr_replacement, "ax"
2:
  \replacement
3:
  .section .altinstructions, "a"
  .long 1b - ., 2b - .
#if LINUX == 601
  .short 0
#elif LINUX
  .long 0
#else
  .byte 0, 0, 0
#endif
  .byte 8, 3b - 2b
  .popsection
.endm
// harmless_alternative(secret*, public*) irqs-off => unused
  alternative mov %rsi, %rdi
  publish %rsi
  done
// alternative_goes_on_in_place(secret*, public*) irqs-off => leaks store
  alternative mov %rdi, %rsi
  publish %rsi
  done
// table_size_fits_both_layouts(secret*, public*) irqs-off => leaks store
#if LINUX == 601
  alternative nop
#endif
  .rept 3
  alternative nop
  .endr
  alternative mov %rdi, %rsi
  publish %rsi
  done

.macro bug_entry line, flags
  .pushsection __bug_table, "aw"
  .long 1b - .
#if LINUX == 703
  .long format - .
#endif
#if VERBOSE
  .long file - .
  .short \line
#endif
  .short \flags
  .p2align 2
  .popsection
.endm
// bug_stops(secret*) irqs-off => unused
1:
  ud2
  bug_entry 1, 0
  jmp leaks
// warning_goes_on(secret*) irqs-off => leaks store
1:
  ud2
  bug_entry 2, 1
  jmp leaks
// warning_with_arguments_is_no_trap(secret*) irqs-off => unused
1:
  xor %edi, %edi
  bug_entry 2, 0x11
  jmp leaks

.section .rodata
file: .asciz "a.c"
format: .asciz ""
