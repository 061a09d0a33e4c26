/* One record of the annotation section. */
.macro record address, text
  .pushsection .onsoc.annotations, "", %progbits
  .ascii "onso"
  .long 1
  .quad \address
  .asciz "\text"
  .popsection
.endm
