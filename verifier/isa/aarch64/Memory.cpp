//===- Memory.cpp - AArch64 loads and stores ------------------------------===//

#include "verifier/isa/aarch64/Lifter.h"

using namespace llvm;

namespace onsoc::verifier::aarch64 {
namespace {

enum Trait : uint8_t { Signed = 1, Pair = 2 };

/// Calls Access with the address that starts at term First, and updates the
/// base before or after it, as the addressing mode says.
void withAddress(Lifter &L, unsigned First,
                 function_ref<void(Location)> Access) {
  if (L.term(First).isInteger())
    return Access({L.target(First)});
  L.require(L.term(First).Within == Term::Group::Address);

  Slice Base = L.readRegister(First);
  bool HasOffset = First + 1 < L.count();
  Operand Offset = HasOffset ? L.read(First + 1, 8) : constant(0);
  bool Before = L.term(First).WriteBack;
  bool After = HasOffset && L.term(First + 1).Within == Term::Group::None;
  bool Transferred = false;
  for (unsigned I = 0; I < First; ++I)
    Transferred |= L.term(I).Bytes.overlaps(Base);

  if (Before || After) {
    L.require(!Transferred);
    if (Before)
      L.compute(Op::Add, Base, Base, Offset);
    Access({Base});
    if (After)
      L.compute(Op::Add, Base, Base, Offset);
  } else if (Offset.isRegister()) {
    Access({L.computed(Op::Add, 8, Base, Offset)});
  } else {
    // The first load of a pair may overwrite the base.
    Access({Transferred && First > 1 ? L.apartFrom(Base, Base) : Base,
            Offset.Value});
  }
}

unsigned registerCount(const Lifter &L) { return L.Row.has(Pair) ? 2 : 1; }

/// How many bytes of term I are in memory.
unsigned accessSize(Lifter &L, unsigned I) {
  return L.Row.Lane ? L.Row.Lane : L.size(I);
}

void load(Lifter &L) {
  unsigned Size = accessSize(L, 0);
  withAddress(L, registerCount(L), [&](Location From) {
    for (unsigned I = 0; I < registerCount(L); ++I) {
      Slice Dst = L.destination(I), Loaded = L.low(Dst, Size);
      L.load(Loaded, From + I * Size);
      L.resize(Dst, Loaded, L.Row.has(Signed));
      L.commit(Dst);
    }
  });
}

void storeFrom(Lifter &L, unsigned First, Operand Mask) {
  unsigned Size = accessSize(L, First);
  withAddress(L, First + registerCount(L), [&](Location To) {
    for (unsigned I = 0; I < registerCount(L); ++I)
      L.store(To + I * Size, L.low(L.readRegister(First + I), Size), Mask);
  });
}

void store(Lifter &L) { storeFrom(L, 0, {}); }

void loadExclusive(Lifter &L) {
  L.markAtomic();
  load(L);
}

void storeExclusive(Lifter &L) {
  L.markAtomic();
  const Slice Outcome = L.temporary(4);
  L.primitive(Primitive::ZeroIfStored, Outcome);
  storeFrom(L, 1, Outcome);
  L.write(0, Outcome);
}

/// The size that an atomic instruction's last letter gives.
unsigned atomicSize(Lifter &L) {
  return L.Mnemonic.ends_with("b")   ? 1
         : L.Mnemonic.ends_with("h") ? 2
                                     : L.size(0);
}

/// Replaces memory with what Update makes of it, and loads the old value into
/// term Result, if the instruction has one.
void atomically(Lifter &L, unsigned Result, function_ref<Slice(Slice)> Update) {
  withAddress(L, L.count() - 1, [&](Location At) {
    Slice Old = L.loaded(atomicSize(L), At);
    L.store(At, Update(Old));
    if (Result < L.count() - 1)
      L.write(Result, L.resized(Old, L.size(Result)));
  });
}

void atomicUpdate(Lifter &L) {
  atomically(L, 1, [&](Slice Old) {
    return L.mixed(Old.Size, {Old, L.low(L.readRegister(0), Old.Size)});
  });
}

void swap(Lifter &L) {
  atomically(L, 1,
             [&](Slice Old) { return L.low(L.readRegister(0), Old.Size); });
}

void compareAndSwap(Lifter &L) {
  atomically(L, 0, [&](Slice Old) {
    return L.mixed(Old.Size, {Old, L.low(L.readRegister(0), Old.Size),
                              L.low(L.readRegister(1), Old.Size)});
  });
}

void compareAndSwapPair(Lifter &L) {
  unsigned Size = L.size(0);
  withAddress(L, 4, [&](Location At) {
    Slice Old = L.loaded(2 * Size, At);
    L.store(At, L.mixed(Old.Size, {Old, L.readRegister(0), L.readRegister(1),
                                   L.readRegister(2), L.readRegister(3)}));
    L.write(0, L.lane(Old, Size, 0));
    L.write(1, L.lane(Old, Size, 1));
  });
}

void prefetch(Lifter &L) {
  withAddress(L, 1, [&](Location At) { L.load({}, At); });
}

SmallVector<Slice, 4> registerList(Lifter &L) {
  SmallVector<Slice, 4> Registers;
  for (unsigned I = 0; I < L.listLength(0); ++I)
    Registers.push_back(L.readRegister(I));
  return Registers;
}

/// The digit in `ld2`.
unsigned fieldCount(const Lifter &L) { return L.Mnemonic[2] - '0'; }

void loadStructures(Lifter &L) {
  SmallVector<Slice, 4> Registers = registerList(L);
  withAddress(L, Registers.size(), [&](Location From) {
    L.loadStructures(Registers, fieldCount(L), L.term(0).Lane, From);
  });
  if (!L.term(0).Index)
    for (Slice Written : Registers)
      L.commit(Written);
}

void loadAndRepeat(Lifter &L) {
  SmallVector<Slice, 4> Registers = registerList(L);
  unsigned Lane = L.term(0).Lane;
  withAddress(L, Registers.size(), [&](Location From) {
    for (unsigned I = 0; I < Registers.size(); ++I) {
      L.repeat(Registers[I], L.loaded(Lane, From + I * Lane), Lane);
      L.commit(Registers[I]);
    }
  });
}

void storeStructures(Lifter &L) {
  SmallVector<Slice, 4> Registers = registerList(L);
  withAddress(L, Registers.size(), [&](Location To) {
    L.storeStructures(To, Registers, fieldCount(L), L.term(0).Lane);
  });
}

#define ATOMIC_OPERATIONS "{add,clr,eor,set,smax,smin,umax,umin}"

const Family<Lifter> Families[] = {
    {"ld{,u,t,a,la,ap,apu}r", load},
    {"ld{,a}xr", loadExclusive},
    {"ld{,u,t,a,la,ap,apu,x,ax}rb", load, {1}},
    {"ld{,u,t,a,la,ap,apu,x,ax}rh", load, {2}},
    {"ld{,u,t,apu}rsb", load, {1, Signed}},
    {"ld{,u,t,apu}rsh", load, {2, Signed}},
    {"ld{,u,t,apu}rsw", load, {4, Signed}},
    {"ld{,n,x,ax}p", load, {0, Pair}},
    {"ldpsw", load, {4, Pair | Signed}},
    {"prf{,u}m", prefetch},

    {"st{,u,t,l,ll,lu}r", store},
    {"st{,u,t,l,ll,lu}rb", store, {1}},
    {"st{,u,t,l,ll,lu}rh", store, {2}},
    {"st{,n}p", store, {0, Pair}},
    {"st{,l}xr", storeExclusive},
    {"st{,l}xrb", storeExclusive, {1}},
    {"st{,l}xrh", storeExclusive, {2}},
    {"st{,l}xp", storeExclusive, {0, Pair}},

    {"ld" ATOMIC_OPERATIONS "{,a,l,al}{,b,h} st" ATOMIC_OPERATIONS "{,l}{,b,h}",
     atomicUpdate},
    {"swp{,a,l,al}{,b,h}", swap},
    {"cas{,a,l,al}{,b,h}", compareAndSwap},
    {"casp{,a,l,al}", compareAndSwapPair},

    {"ld{1,2,3,4}", loadStructures},
    {"ld{1,2,3,4}r", loadAndRepeat},
    {"st{1,2,3,4}", storeStructures},
};

} // namespace

Table memoryFamilies() { return Families; }

} // namespace onsoc::verifier::aarch64
