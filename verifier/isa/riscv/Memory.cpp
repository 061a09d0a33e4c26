//===- Memory.cpp - RISC-V loads, stores and atomics ----------------------===//

#include "verifier/isa/riscv/Lifter.h"

namespace onsoc::verifier::riscv {
namespace {

void load(Lifter &L) {
  const Slice Dst = L.destination(L.size());
  L.load(Dst, L.location(1));
  L.commit(Dst, L.Row.has(Signed));
}

void store(Lifter &L) {
  const Slice Value = L.readRegister(0, L.size());
  L.store(L.location(1), Value);
}

void storeConditional(Lifter &L) {
  const Slice Outcome = L.mixed(8, {}), Value = L.readRegister(1, L.size());
  L.store(L.location(2), Value, Outcome);
  L.commit(Outcome);
}

void atomicUpdate(Lifter &L) {
  const Location At = L.location(2);
  const Slice Old = L.loaded(L.size(), At), Given = L.readRegister(1, L.size());
  L.store(At, L.Row.Does == Op::Copy ? Given
              : L.Row.Does == Op::Mix
                  ? L.mixed(Old.Size, {Old, Given})
                  : L.computed(L.Row.Does, Old.Size, Old, Given));
  L.commit(Old);
}

#define ORDERINGS "{,.aq,.rl,.aqrl}"

const Family<Lifter> Families[] = {
    {"lb", load, {1, Signed}},
    {"lbu", load, {1}},
    {"lh", load, {2, Signed}},
    {"lhu", load, {2}},
    {"lw flw lr.w" ORDERINGS, load, {4, Signed}},
    {"lwu", load, {4}},
    {"ld fld lr.d" ORDERINGS, load},
    {"sb", store, {1}},
    {"sh", store, {2}},
    {"sw fsw", store, {4}},
    {"sd fsd", store},
    {"sc.w" ORDERINGS, storeConditional, {4}},
    {"sc.d" ORDERINGS, storeConditional},
    {"amoswap.w" ORDERINGS, atomicUpdate, {4, 0, Op::Copy}},
    {"amoswap.d" ORDERINGS, atomicUpdate, {8, 0, Op::Copy}},
    {"amoadd.w" ORDERINGS, atomicUpdate, {4, 0, Op::Add}},
    {"amoadd.d" ORDERINGS, atomicUpdate, {8, 0, Op::Add}},
    {"amo{and,or,xor,min,minu,max,maxu}.w" ORDERINGS, atomicUpdate, {4}},
    {"amo{and,or,xor,min,minu,max,maxu}.d" ORDERINGS, atomicUpdate},
};

} // namespace

Table memoryFamilies() { return Families; }

} // namespace onsoc::verifier::riscv
