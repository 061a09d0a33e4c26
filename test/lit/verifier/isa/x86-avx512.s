// AVX-512, which the execution test can run only on some processors.
// RUN: %cases object %x86_64

// merging_keeps_the_old_value(public*, secret*) => leaks store
  vmovdqu64 (%rsi), %zmm0
  vmovdqu64 (%rdi), %zmm0 {%k1}
  vmovdqu64 %zmm0, (%rdi)
  vzeroall
  ret

// zeroing_does_not(public*, secret*) => proved
  vmovdqu64 (%rsi), %zmm0
  vmovdqu64 (%rdi), %zmm0 {%k1} {z}
  vmovdqu64 %zmm0, (%rdi)
  ret

// mask_reaches_the_result(public*, secret) => leaks store
  kmovq %rsi, %k1
  vpaddd %zmm1, %zmm2, %zmm0 {%k1} {z}
  vmovdqu64 %zmm0, (%rdi)
  kxorw %k1, %k1, %k1
  vzeroall
  xor %esi, %esi
  ret

// mask_decides_an_access(output*, secret) => leaks branch
  kmovq %rsi, %k1
  vmovdqu8 %zmm0, (%rdi) {%k1}
  kxorw %k1, %k1, %k1
  xor %esi, %esi
  ret

.macro load_under_secret_mask instruction
  kmovq %rsi, %k1
  \instruction (%rdi), %zmm1, %zmm0 {%k1}
  kxorw %k1, %k1, %k1
  vzeroall
  xor %esi, %esi
  ret
.endm
// mask_decides_a_load(public*, secret) => leaks branch
  load_under_secret_mask vpaddd
// permutation_loads_everything(public*, secret) => proved
  load_under_secret_mask vpshufb

// comparison_left_in_a_mask(secret*) => leaks residue
  vpcmpltuq (%rdi), %zmm0, %k2
  ret

// broadcast_reads_one_element(public*, secret*[8:64]) => proved
  vpaddq (%rsi){1to8}, %zmm1, %zmm0
  vmovdqu64 %zmm0, (%rdi)
  ret

// Capstone scales this displacement wrongly.
// gfni_broadcast(public*, secret*[64:72]) => leaks store
  vgf2p8affineqb $0, 64(%rsi){1to8}, %zmm1, %zmm0
  vmovdqu64 %zmm0, (%rdi)
  vzeroall
  ret

// pointer_beside_secrets(output*, secret*) => proved
  vmovdqu64 (%rsi), %zmm17
  vmovq %rdi, %xmm18
  valignq $1, %zmm17, %zmm18, %zmm17
  vextracti64x2 $3, %zmm17, %xmm18
  vpextrq $1, %xmm18, %rax
  vmovq %xmm17, (%rax)
  vpxord %xmm17, %xmm17, %xmm17
  vpternlogd $0, %zmm18, %zmm18, %zmm18
  ret

// scatter_by_secrets(output*, secret*) => leaks address
  vmovdqu64 (%rsi), %zmm1
  vpscatterdd %zmm0, (%rdi,%zmm1,4) {%k1}
  vzeroall
  ret
