/* Returns with the registers in which these tests keep secrets cleared. */
.macro done
  xor %eax, %eax
  xor %edx, %edx
  ret
.endm

/* Breaks `store` if the pointer leads to secrets. */
.macro publish pointer
  mov (\pointer), %rax
  mov %rax, -120(%rsp)
.endm
