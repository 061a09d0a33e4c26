// Instructions that the execution test cannot run, or whose state it cannot see.
// RUN: %cases object %x86_64

// debug_register_is_secret(public*) => leaks store
  mov %dr2, %rax
  mov %rax, (%rdi)
  xor %eax, %eax
  ret

// debug_register_keeps_a_secret(secret) => proved
  mov %rdi, %dr0
  xor %edi, %edi
  ret

// segment_base_is_part_of_an_address(secret) => leaks address residue
  wrgsbase %rdi
  mov %gs:8, %rax
  ret

// stack_protector(public*) => unused
  mov %fs:40, %rax
  mov %rax, (%rdi)
  ret

// saves_every_register(public*, secret*) => leaks store
  vmovdqu64 (%rsi), %zmm30
  xsave (%rdi)
  vpxord %xmm30, %xmm30, %xmm30
  ret

// comparison_stops_early(public*, secret*, public) => leaks branch
  mov %rdx, %rcx
  repe cmpsb
  xor %eax, %eax
  ret

// comparison_of_public_strings(public*, public*, public) => unused
  mov %rdx, %rcx
  repe cmpsb
  ret

// inexact_flag_remembers(secret) => leaks residue
  cvtsi2ss %rdi, %xmm0
  pxor %xmm0, %xmm0
  xor %edi, %edi
  ret

// inexact_flag_restored(secret) => proved
  stmxcsr -4(%rsp)
  cvtsi2ss %rdi, %xmm0
  ldmxcsr -4(%rsp)
  pxor %xmm0, %xmm0
  xor %edi, %edi
  ret

// backwards(public) => unknown "not supported"
  std
  ret

// Capstone calls this a near jump.
// far_jump(public*) => unknown "not supported"
  ljmpl *(%rdi)

// Capstone takes this for rdrand.
// newer_than_capstone(public) => unknown "not an instruction"
  senduipi %rdi
  ret
