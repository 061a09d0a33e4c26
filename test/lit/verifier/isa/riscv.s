// What running one instruction cannot show of RV64.
// RUN: %cases object,static,shared %riscv64
// RUN: %cases object %riscv64 -mno-relax

// far_call(output*, secret*) => proved
  mv t2, ra
  call .Lcopy
  mv ra, t2
  ret
.Lcopy:
  ld a1, (a1)
  sd a1, (a0)
  li a1, 0
  ret

// far_tail_call(public*, secret*) => leaks store
  tail .Lcopy

// into_a_far_call(public*, secret*) => leaks store
  lla t1, .Lcopy
  j 1f
  .option push
  .option norvc
  auipc t1, 0
1:
  jr t1
  .option pop

// millicode(secret*) => unknown "not supported"
  lw zero, (a0)
  jal t0, 1f
  ret
1:
  jr t0

// through_an_unknown_global_pointer(secret*) => unknown "not understood"
  lw zero, (a0)
  ld a0, 8(gp)
  ret

// sticky_bits(secret*) => leaks residue
  fld ft0, (a0)
  fmul.d ft0, ft0, ft0
  fmv.d.x ft0, zero
  ret

// sticky_bits_restored(secret*) => proved
  frflags a1
  fld ft0, (a0)
  fmul.d ft0, ft0, ft0
  fmv.d.x ft0, zero
  fsflags a1
  ret

// comparison_leaves_nothing(secret*, public) => proved
  ld a0, (a0)
  sltu a0, a0, a1
  li a0, 0
  ret

// bounded_by_a_branch(secret*[16:32], public, public*) => proved
  lw zero, 16(a0)
  li t0, 16
  bgeu a1, t0, 1f
  add a0, a0, a1
  lbu a0, (a0)
  sb a0, (a2)
1:
  ret

// bounded_too_loosely(secret*[16:32], public, public*) => leaks store residue
  li t0, 16
  bltu t0, a1, 1f
  add a0, a0, a1
  lbu a0, (a0)
  sb a0, (a2)
1:
  ret

// vector(secret*) => unknown "not supported"
  lw zero, (a0)
  .insn 0x02050007 // vle8.v v0, (a0)
  ret

// scratch_register(secret*) => unknown "not supported"
  ld a0, (a0)
  csrw sscratch, a0
  li a0, 0
  ret
