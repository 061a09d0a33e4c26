//===- Float.cpp - RISC-V floating point ----------------------------------===//

#include "verifier/isa/riscv/Lifter.h"

namespace onsoc::verifier::riscv {
namespace {

/// Whole registers, since a single that is not padded with ones reads as NaN.
llvm::SmallVector<Operand, 4> sources(Lifter &L) {
  llvm::SmallVector<Operand, 4> Found;
  for (unsigned I = 1; I < L.count(); ++I)
    if (registers().find(L.term(I)))
      Found.push_back(L.read(I));
  return Found;
}

void move(Lifter &L) { L.commit(L.readRegister(1, L.size())); }

void exact(Lifter &L) { L.commit(L.mixed(L.size(), sources(L))); }

/// With one register twice, it is `fmv.d`.
void injectSign(Lifter &L) {
  if (L.term(1) == L.term(2))
    move(L);
  else
    exact(L);
}

void arithmetic(Lifter &L) {
  llvm::SmallVector<Operand, 4> Inputs = sources(L);
  Inputs.push_back(Frm);
  const Slice Result = L.mixed(L.size(), Inputs);
  L.mayChange(Fflags, Inputs);
  L.commit(Result);
}

#define ARITHMETIC "f{add,sub,mul,div,sqrt,min,max,madd,msub,nmadd,nmsub}"

const Family<Lifter> Families[] = {
    {"fmv.{x.d,d.x}", move},
    {"fmv.{x.w,w.x}", move, {4}},
    {"fsgnj.d", injectSign},
    {"fsgnj{n,x}.d fclass.{s,d}", exact},
    {"fsgnj{,n,x}.s", exact, {4}},
    {ARITHMETIC ".d fcvt.d.{s,w,wu,l,lu}", arithmetic},
    {ARITHMETIC ".s fcvt.s.{d,w,wu,l,lu}", arithmetic, {4}},
    {"f{eq,lt,le}.{s,d} fcvt.{l,lu}.{s,d}", arithmetic},
    {"fcvt.{w,wu}.{s,d}", arithmetic, {4}},
};

} // namespace

Table floatFamilies() { return Families; }

} // namespace onsoc::verifier::riscv
