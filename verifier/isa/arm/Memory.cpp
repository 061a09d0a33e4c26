//===- Memory.cpp - Arm loads and stores ----------------------------------===//

#include "verifier/isa/arm/Lifter.h"
#include "llvm/ADT/STLExtras.h"

using namespace llvm;

namespace onsoc::verifier::arm {
namespace {

enum Trait : uint8_t {
  Signed = 1 << 0,
  Pair = 1 << 1,
  /// The block of a multiple transfer lies below the base.
  Downwards = 1 << 2,
  /// The base moves by a word before the first access, not after it.
  Before = 1 << 3,
  /// The base is the stack pointer, which is updated, and has no term.
  OnStack = 1 << 4,
};

/// Calls Access with the address that starts at term First, and updates the
/// base before or after it, as the addressing mode says.
void withAddress(Lifter &L, unsigned First,
                 function_ref<void(Location)> Access) {
  L.require(L.term(First).Within == Term::Group::Address);
  bool HasOffset = First + 1 < L.count();
  L.require(!HasOffset || !L.isPc(First + 1));
  Operand Offset = HasOffset ? L.read(First + 1) : constant(0);
  Op Step = HasOffset && L.term(First + 1).Negated ? Op::Sub : Op::Add;
  bool UpdatesBefore = L.term(First).WriteBack;
  bool UpdatesAfter =
      HasOffset && L.term(First + 1).Within == Term::Group::None;
  bool Transferred = false;
  for (unsigned I = 0; I < First; ++I)
    Transferred |= L.term(I).Bytes.overlaps(L.term(First).Bytes);

  if (UpdatesBefore || UpdatesAfter) {
    Slice Base = L.general(First);
    L.require(!Transferred);
    Slice Updated = UpdatesBefore ? Base : L.temporary(4);
    L.compute(Step, Updated, Base, Offset);
    Access({Base});
    L.copy(Base, Updated);
  } else if (Offset.isRegister()) {
    Access({L.computed(Step, 4, L.read(First), Offset)});
  } else if (L.isPc(First)) {
    Access({Operand::address(
        static_cast<uint32_t>((L.pc() & ~uint64_t{3}) + Offset.Value))});
  } else {
    // The first load of a pair may overwrite the base.
    Slice Base = L.general(First);
    Access({Transferred && First > 1 ? L.apartFrom(Base, Base) : Base,
            Offset.Value});
  }
}

unsigned registerCount(const Lifter &L) { return L.Row.has(Pair) ? 2 : 1; }

void load(Lifter &L) {
  unsigned Size = L.Row.Lane, Count = registerCount(L);
  Slice Dst;
  withAddress(L, Count, [&](Location From) {
    for (unsigned I = 0; I < Count; ++I) {
      Dst = Size == 4 && Count == 1 ? L.destination(I) : L.general(I);
      L.load(L.low(Dst, Size), From + I * Size);
      L.resize(Dst, L.low(Dst, Size), L.Row.has(Signed));
    }
  });
  bool Pops = L.term(1).Bytes == Sp && L.count() == 3 &&
              L.term(2).Within == Term::Group::None;
  L.commit(0, Dst, Pops ? Op::Return : Op::Jump);
}

void storeFrom(Lifter &L, unsigned First, Operand Mask) {
  unsigned Size = L.Row.Lane;
  withAddress(L, First + registerCount(L), [&](Location To) {
    for (unsigned I = 0; I < registerCount(L); ++I)
      L.store(To + I * Size, L.low(L.general(First + I), Size), Mask);
  });
}

void store(Lifter &L) { storeFrom(L, 0, {}); }

void storeExclusive(Lifter &L) {
  Slice Outcome = L.mixed(4, {});
  storeFrom(L, 1, Outcome);
  L.copy(L.general(0), Outcome);
}

void prefetch(Lifter &L) {
  withAddress(L, 0, [&](Location At) { L.load({}, At); });
}

void loadVector(Lifter &L) {
  L.require(L.typeSize() != 2);
  withAddress(L, 1, [&](Location From) { L.load(L.vector(0), From); });
}

void storeVector(Lifter &L) {
  L.require(L.typeSize() != 2);
  withAddress(L, 1, [&](Location To) { L.store(To, L.vector(0)); });
}

/// Calls Access with each term of the register list, and its place in memory.
void forEachInBlock(Lifter &L, function_ref<void(unsigned, Location)> Access) {
  unsigned First = L.Row.has(OnStack) ? 0 : 1, Count = L.listLength(First);
  Slice Base = L.Row.has(OnStack) ? Sp : L.general(0);
  bool Updates = L.Row.has(OnStack) || L.term(0).WriteBack;
  bool Down = L.Row.has(Downwards);
  int64_t Each = L.isPc(First) ? 4 : L.term(First).Bytes.Size;
  int64_t Total = Each * Count;
  L.require(Count != 0 && First + Count == L.count());

  bool Transferred = any_of(drop_begin(L.Terms, First), [&](const Term &Given) {
    return Given.Bytes == Base;
  });
  L.require(!(Transferred && Updates));
  Location At = {Transferred ? L.apartFrom(Base, Base) : Base,
                 L.Row.has(Before) == Down ? 0 : 4};
  // Live data never lies below the stack pointer, even between effects.
  if (Down && Updates)
    L.compute(Op::Sub, Base, Base, constant(Total));
  else if (Down)
    At = At + -Total;
  for (unsigned I = 0; I < Count; ++I)
    Access(First + I, At + I * Each);
  if (!Down && Updates)
    L.compute(Op::Add, Base, Base, constant(Total));
}

bool transfersVectors(const Lifter &L) { return L.Mnemonic.starts_with("v"); }

void loadMultiple(Lifter &L) {
  Slice Last;
  forEachInBlock(L, [&](unsigned I, Location From) {
    Last = transfersVectors(L) ? L.vector(I) : L.destination(I);
    L.load(Last, From);
  });
  L.commit(L.count() - 1, Last, Op::Return);
}

void storeMultiple(Lifter &L) {
  forEachInBlock(L, [&](unsigned I, Location To) {
    L.store(To, transfersVectors(L) ? L.vector(I) : L.inRegister(L.read(I), 4));
  });
}

/// Calls Access with the registers of `vld2` and its kin, how many fields they
/// make, and their address. Then it updates the base.
void withStructures(
    Lifter &L, function_ref<void(ArrayRef<Slice>, unsigned, Location)> Access) {
  SmallVector<Slice, 4> Registers;
  for (unsigned I = 0; I < L.listLength(0); ++I)
    Registers.push_back(L.vector(I));
  unsigned Count = Registers.size(), Fields = L.Mnemonic[3] - '0';
  // A list that would run past d31 is printed as if it wrapped round.
  if (!L.require(Count != 0 &&
                 Registers.front().Offset <= Registers.back().Offset))
    return;
  Slice Base = L.general(Count);
  Access(Registers, Fields, {Base});

  unsigned Total =
      L.term(0).AllLanes ? Fields * L.typeSize() : Count * Registers[0].Size;
  if (L.term(Count).WriteBack)
    L.compute(Op::Add, Base, Base, constant(Total));
  else if (Count + 1 < L.count())
    L.compute(Op::Add, Base, Base, L.general(Count + 1));
}

void loadStructures(Lifter &L) {
  unsigned Lane = L.typeSize();
  withStructures(
      L, [&](ArrayRef<Slice> Registers, unsigned Fields, Location From) {
        if (!L.term(0).AllLanes)
          return L.loadStructures(Registers, Fields, Lane, From);
        for (auto [I, Register] : enumerate(Registers))
          L.repeat(Register, L.loaded(Lane, From + I % Fields * Lane), Lane);
      });
}

void storeStructures(Lifter &L) {
  withStructures(L,
                 [&](ArrayRef<Slice> Registers, unsigned Fields, Location To) {
                   L.storeStructures(To, Registers, Fields, L.typeSize());
                 });
}

const Family<Lifter> Families[] = {
    {"ld{r,a}{,ex}", load, {4}},
    {"ld{r,a}{,ex}b", load, {1}},
    {"ld{r,a}{,ex}h", load, {2}},
    {"ldrsb", load, {1, Signed}},
    {"ldrsh", load, {2, Signed}},
    {"ld{r,rex,aex}d", load, {4, Pair}},
    {"pld pldw pli", prefetch},

    {"st{r,l}", store, {4}},
    {"st{r,l}b", store, {1}},
    {"st{r,l}h", store, {2}},
    {"strd", store, {4, Pair}},
    {"st{r,l}ex", storeExclusive, {4}},
    {"st{r,l}exb", storeExclusive, {1}},
    {"st{r,l}exh", storeExclusive, {2}},
    {"st{r,l}exd", storeExclusive, {4, Pair}},

    {"ldm vldmia", loadMultiple},
    {"ldmib", loadMultiple, {0, Before}},
    {"ldmda", loadMultiple, {0, Downwards}},
    {"{,v}ldmdb", loadMultiple, {0, Downwards | Before}},
    {"{,v}pop", loadMultiple, {0, OnStack}},
    {"stm vstmia", storeMultiple},
    {"stmib", storeMultiple, {0, Before}},
    {"stmda", storeMultiple, {0, Downwards}},
    {"{,v}stmdb", storeMultiple, {0, Downwards | Before}},
    {"{,v}push", storeMultiple, {0, OnStack | Downwards | Before}},

    {"vldr", loadVector},
    {"vstr", storeVector},
    {"vld{1,2,3,4}", loadStructures},
    {"vst{1,2,3,4}", storeStructures},
};

} // namespace

Table memoryFamilies() { return Families; }

} // namespace onsoc::verifier::arm
