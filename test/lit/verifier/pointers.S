// A pointer keeps its kind through arithmetic, lanes and memory, and no more than that.
// RUN: %cases object,static,pie %x86_64
#include "x86.inc"

// by_difference(output*, public*, secret) => proved
  sub %rsi, %rdi
  add $16, %rsi
  mov %rdx, (%rsi,%rdi)
  done
// away_by_difference(output*, public*, secret) => leaks store
  sub %rdi, %rsi
  mov %rdx, (%rdi,%rsi)
  done
// away_by_scaled_difference(output*, public*, secret) => leaks store
  sub %rdi, %rsi
  sar $3, %rsi
  mov %rdx, (%rdi,%rsi,8)
  done
// away_by_narrow_difference(output*, public*, secret) => leaks store
  sub %rdi, %rsi
  movslq %esi, %rsi
  mov %rdx, (%rdi,%rsi)
  done
// length_from_two_pointers(output*, secret*, public) => proved
  add %rsi, %rdx
  sub %rsi, %rdx
  mov (%rsi), %rax
  mov %rax, (%rdi,%rdx)
  done
// aligned(output*, public, secret) => proved
  add $63, %rdi
  and $-256, %rdi
  mov %rdx, (%rdi)
  done
// misalignment_as_index(public*, secret*) => unused
  and $15, %esi
  add %rsi, %rdi
  publish %rdi
  done
// in_halves(secret*) => leaks store
  mov %edi, %eax
  shr $32, %rdi
  shl $32, %rdi
  add %rax, %rdi
  publish %rdi
  done
// through_floating_point(secret*) => leaks store
  cvtsi2sd %rdi, %xmm0
  cvttsd2si %xmm0, %rdi
  publish %rdi
  done
// chosen_by_mask(output*, public*, secret, public) => leaks store
  xor %rdi, %rsi
  and %rcx, %rsi
  xor %rsi, %rdi
  mov %rdx, (%rdi)
  done
// either_output(output*, output*, secret, public) => proved
  test %rcx, %rcx
  cmove %rsi, %rdi
  mov %rdx, (%rdi)
  done
// null_plus_other(output*, public*, secret, public) => leaks store
  xor %eax, %eax
  test %rcx, %rcx
  cmovne %rax, %rsi
  cmovne %rdi, %rax
  mov %rdx, (%rax,%rsi)
  done
// parked_beside_a_secret(output*, public, secret) => proved
  vmovq %rdx, %xmm0
  vpinsrq $1, %rdi, %xmm0, %xmm0
  vinserti128 $1, %xmm0, %ymm1, %ymm1
  xor %edi, %edi
  vextracti128 $1, %ymm1, %xmm2
  vpshufd $0x4e, %xmm2, %xmm2
  vmovq %xmm2, %rax
  mov %rdx, (%rax)
  vzeroall
  done
// advanced_in_a_vector(output*, public, secret) => proved
  movq %rdi, %xmm0
  movq %rsi, %xmm1
  paddq %xmm1, %xmm0
  movq %xmm0, %rax
  mov %rdx, (%rax)
  done
// public_byte_of_a_secret_register(public*, public, secret) => proved
  mov %sil, %dl
  add $3, %edx
  mov %dl, (%rdi)
  done

// escapes_to_public_memory(public*, secret*, public*) => leaks store
  mov %rsi, (%rdi)
  mov (%rdx), %rcx
  publish %rcx
  done
// nothing_escapes(public*, secret*, public*) => unused
  mov %rdx, (%rdi)
  mov (%rdx), %rcx
  publish %rcx
  done
// escapes_to_a_variable(secret*) => leaks store
  mov %rdi, variable(%rip)
  mov variable(%rip), %rcx
  publish %rcx
  done
// escapes_to_thread_storage(secret*) => leaks store
  mov %rdi, %fs:16
  mov %fs:16, %rcx
  publish %rcx
  done

// public_part(secret*[16:32][40:48]) => proved
  lea 8(%rdi), %rcx
  publish %rcx
  add $32, %rdi
  publish %rdi
  done
// straddles_the_range(secret*[16:32]) => leaks store
  add $9, %rdi
  publish %rdi
  done
// index_short_of_the_range(secret*[16:32], public) => proved
  and $8, %esi
  add %rsi, %rdi
  publish %rdi
  done
// index_into_the_range(secret*[16:32], public) => leaks store
  and $9, %esi
  add %rsi, %rdi
  publish %rdi
  done
// secret_memory_is_dram(secret*) => leaks store
  notq (%rdi)
  done
// state_in_dram(secret-output*) => proved
  notq (%rdi)
  notq (%rdi)
  done
// state_beside_a_counter(secret-output*[0:64], public, secret) => proved
  and $7, %esi
  mov %rdx, (%rdi,%rsi,8)
  add $64, %rdi
  publish %rdi
  done
// state_over_a_counter(secret-output*[0:64], public, secret) => leaks store
  and $8, %esi
  mov %rdx, (%rdi,%rsi,8)
  add $64, %rdi
  publish %rdi
  done
// indexed_on_chip(onchip*, public, secret) -> secret => proved
  mov %dl, (%rdi,%rdx)
  movzbl 7(%rdi,%rdx), %eax
  xor %edx, %edx
  ret
// on_chip_or_not(onchip*, output*, secret) => leaks address residue
  test %rdx, %rdx
  cmove %rsi, %rdi
  mov %rdx, (%rdi)
  done
// stored_secret_comes_back(public*, public*, secret) => leaks store address
  mov %rdx, (%rdi)
  mov (%rdi), %rax
  mov (%rsi,%rax), %rax
  done

// output_reads_as_secret(output*) => leaks store
  publish %rdi
  done
// public_output_comes_back(output*, public, secret) => proved
  movq $1, (%rdi)
  mov %rdx, 8(%rdi)
  publish %rdi
  done
// overwritten_by_another_name(output*, output*, secret) => leaks store
  movq $1, (%rdi)
  mov %rdx, (%rsi)
  publish %rdi
  done
// output_read_back(output*, public, secret) => proved
  mov %rdx, (%rdi)
  mov (%rdi), %rax
  done
// scratch_wiped(output*, public, secret) => leaks scratch
  mov %rdx, (%rdi)
  movq $0, (%rdi)
  done
// overlapping_copy(output*, secret*) => proved
  mov (%rsi), %rax
  mov 6(%rsi), %rdx
  mov %rax, (%rdi)
  mov %rdx, 6(%rdi)
  done

.data
variable: .quad 0
