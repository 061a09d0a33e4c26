//===- Masks.cpp - x86-64 masks, and what they guard ----------------------===//
//
// AVX-512's mask registers, the vector tests that set flags, and the vector
// accesses that a mask or a vector of indices controls.
//
//===----------------------------------------------------------------------===//

#include "verifier/isa/x86/Lifter.h"

namespace onsoc::verifier::x86 {
namespace {

enum Trait : uint8_t { InvertsFirst = 1, InvertsResult = 2 };

/// The width in bytes that a mask instruction's last letter gives.
unsigned width(const Lifter &L) {
  return 1U << llvm::StringRef("bwdq").find(L.Mnemonic.back());
}

Slice readMask(Lifter &L, unsigned I) {
  return L.low(L.readRegister(I), width(L));
}

void moveMask(Lifter &L) { L.write(0, L.resized(readMask(L, 1), L.size(0))); }

void combineMasks(Lifter &L) {
  unsigned Size = width(L);
  Slice A = readMask(L, 1);
  Operand B = L.count() == 2                ? constant(-1)
              : L.argument(2).isImmediate() ? constant(L.immediate(2) & 0xff)
                                            : readMask(L, 2);
  if (L.Row.has(InvertsFirst))
    A = L.computed(Op::Xor, Size, A, constant(-1));
  Slice Result = L.computed(L.Row.Does, Size, A, B);
  if (L.Row.has(InvertsResult))
    L.compute(Op::Xor, Result, Result, constant(-1));
  L.resize(L.destination(0), Result);
}

void unpackMasks(Lifter &L) {
  Slice High = L.readRegister(1), Low = L.readRegister(2);
  unsigned Half = L.Row.Lane;
  L.shuffle(L.destination(0), Half, [&](unsigned I) {
    return I < 2 ? L.low(I == 0 ? Low : High, Half) : Slice();
  });
}

void testMasks(Lifter &L) {
  L.mix(StatusFlags, {readMask(L, 0), readMask(L, 1)});
}

void testVectors(Lifter &L) { L.mix(StatusFlags, {L.read(0), L.read(1)}); }

void compareScalars(Lifter &L) {
  Slice A = L.low(L.readRegister(0), L.Row.Lane);
  Slice B = L.low(L.readRegister(1), L.Row.Lane);
  L.mayChange(SseStatus, {A, B, SseControl});
  L.mix(StatusFlags, {A, B, SseControl});
}

/// SSE4.2's string comparisons give an index in ecx or a mask in xmm0. The
/// explicit ones take the lengths from rax and rdx.
void compareStrings(Lifter &L) {
  bool Explicit = L.Mnemonic.contains("estr");
  Slice Inputs = L.mixed(1, {L.read(0), L.read(1), Explicit ? Rax : Operand(),
                             Explicit ? Rdx : Operand()});
  L.mix(StatusFlags, {Inputs});
  if (L.Mnemonic.ends_with("i"))
    L.resize(Rcx, Inputs);
  else
    L.writeRegister(Vectors[0].part(0, 16), L.mixed(16, {Inputs}));
}

void maskedMove(Lifter &L) {
  Slice Mask = L.readRegister(1);
  if (L.argument(0).isMemory())
    return L.store(L.location(0), L.readRegister(2), Mask);
  Slice Dst = L.destination(0);
  L.mixLanes(Dst, L.Row.Lane, {L.loaded(Dst.Size, L.location(2), Mask), Mask});
  L.commit(0, Dst);
}

void maskedStoreAtRdi(Lifter &L) {
  // Capstone gives no operand that would show a segment or an address size.
  L.require(!L.Encoded.ShortAddresses && !L.Encoded.Segmented);
  L.store({Rdi}, L.readRegister(0), L.readRegister(1));
}

/// Calls Access with the number and the place of each element of a gather or a
/// scatter, and returns how many bytes of Data they take up.
template <unsigned IndexSize>
unsigned forEachElement(Lifter &L, const Argument &Memory, Slice Data,
                        llvm::function_ref<void(unsigned, Location)> Access) {
  L.require(!L.Encoded.ShortAddresses && Memory.Index.overlaps(Vectors.all()));
  Location Base = L.locate(Memory, {});
  unsigned Count =
      std::min<unsigned>(Memory.Index.Size / IndexSize, Data.Size / L.Row.Lane);
  Slice Sum = L.temporary(8);
  for (unsigned I = 0; I < Count; ++I) {
    L.resize(Sum, L.lane(Memory.Index, IndexSize, I), /*Signed=*/true);
    L.compute(Op::Mul, Sum, Sum, constant(Memory.Scale));
    L.compute(Op::Add, Sum, Base.Base, Sum);
    Access(I, {Sum, Base.Displacement});
  }
  return Count * L.Row.Lane;
}

template <unsigned IndexSize> void gather(Lifter &L) {
  unsigned Lane = L.Row.Lane;
  Slice Dst = L.destination(0), Fetched = L.temporary(Dst.Size);
  bool HasMaskRegister = static_cast<bool>(L.Encoded.Mask);
  Slice Mask = HasMaskRegister ? L.Encoded.Mask.Bytes : L.readRegister(2);
  unsigned Size = forEachElement<IndexSize>(
      L, L.argument(1), Dst, [&](unsigned I, Location At) {
        L.load(L.lane(Fetched, Lane, I), At,
               HasMaskRegister ? Mask : L.lane(Mask, Lane, I));
      });
  Dst = L.low(Dst, Size);
  L.mixLanes(Dst, Lane, {Dst, L.low(Fetched, Size)}, {Mask});
  L.writeRegister(Dst, Dst);
  L.writeRegister(Mask, constant(0));
}

template <unsigned IndexSize> void scatter(Lifter &L) {
  Slice Data = L.readRegister(1);
  forEachElement<IndexSize>(
      L, L.argument(0), Data, [&](unsigned I, Location At) {
        L.store(At, L.lane(Data, L.Row.Lane, I), L.Encoded.Mask);
      });
  L.zero(L.Encoded.Mask.Bytes);
}

const Family<Lifter> Families[] = {
    {"kmov{b,w,d,q}", moveMask},
    {"kadd{b,w,d,q}", combineMasks, {0, 0, Op::Add}},
    {"kand{b,w,d,q}", combineMasks, {0, 0, Op::And}},
    {"kandn{b,w,d,q}", combineMasks, {0, InvertsFirst, Op::And}},
    {"kor{b,w,d,q}", combineMasks, {0, 0, Op::Or}},
    {"k{xor,not}{b,w,d,q}", combineMasks, {0, 0, Op::Xor}},
    {"kxnor{b,w,d,q}", combineMasks, {0, InvertsResult, Op::Xor}},
    {"kshiftl{b,w,d,q}", combineMasks, {0, 0, Op::ShiftLeft}},
    {"kshiftr{b,w,d,q}", combineMasks, {0, 0, Op::ShiftRight}},
    {"kunpckbw", unpackMasks, {1}},
    {"kunpckwd", unpackMasks, {2}},
    {"kunpckdq", unpackMasks, {4}},

    {"k{,or}test{b,w,d,q}", testMasks},
    {"{,v}ptest vtestp{s,d}", testVectors},
    {"{,v}pcmp{e,i}str{i,m}", compareStrings},
    {"{,v}{,u}comiss", compareScalars, {4}},
    {"{,v}{,u}comisd", compareScalars, {8}},

    {"vmaskmovps vpmaskmovd", maskedMove, {4}},
    {"vmaskmovpd vpmaskmovq", maskedMove, {8}},
    {"{,v}maskmovdqu maskmovq", maskedStoreAtRdi},

    {"vpgatherdd vgatherdps", gather<4>, {4}},
    {"vpgatherdq vgatherdpd", gather<4>, {8}},
    {"vpgatherqd vgatherqps", gather<8>, {4}},
    {"vpgatherqq vgatherqpd", gather<8>, {8}},
    {"vpscatterdd vscatterdps", scatter<4>, {4}},
    {"vpscatterdq vscatterdpd", scatter<4>, {8}},
    {"vpscatterqd vscatterqps", scatter<8>, {4}},
    {"vpscatterqq vscatterqpd", scatter<8>, {8}},
};

} // namespace

Table maskFamilies() { return Families; }

} // namespace onsoc::verifier::x86
