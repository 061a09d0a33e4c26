//===- Integer.cpp - Arm bit fields, media and DSP instructions -----------===//

#include "verifier/isa/arm/Lifter.h"

namespace onsoc::verifier::arm {
namespace {

enum Trait : uint8_t {
  Signed = 1 << 0,
  SetsQ = 1 << 1,
  SetsGe = 1 << 2,
  ReadsGe = 1 << 3,
};

/// The destination is some function of the other registers.
void opaque(Lifter &L) {
  llvm::SmallVector<Operand, 4> Inputs;
  for (unsigned I = 1; I < L.count(); ++I)
    if (L.term(I).isName())
      Inputs.push_back(L.read(I));
  if (L.Row.has(ReadsGe))
    Inputs.push_back(Ge);
  if (L.Row.has(SetsQ))
    L.mayChange(Q, Inputs);
  if (L.Row.has(SetsGe))
    L.mix(Ge, Inputs);
  L.mix(L.general(0), Inputs);
}

void countLeadingZeros(Lifter &L) {
  L.countLeadingZeros(L.general(0), L.inRegister(L.read(1), 4));
}

void moveTop(Lifter &L) {
  L.copy(L.general(0).part(2, 2), constant(L.immediate(1)));
}

void loadAddress(Lifter &L) {
  L.copy(L.general(0), Operand::address(static_cast<uint32_t>(
                           (L.pc() & ~uint64_t{3}) + L.immediate(1))));
}

/// With three terms, the extended value is added to the second.
void extend(Lifter &L) {
  Slice Source = L.inRegister(L.read(L.count() - 1), L.Row.Lane);
  if (L.count() == 2)
    return L.resize(L.general(0), Source, L.Row.has(Signed));
  L.compute(Op::Add, L.general(0), L.general(1),
            L.resized(Source, 4, L.Row.has(Signed)));
}

void extractField(Lifter &L) {
  L.extractBits(L.general(0), L.general(1), L.immediate(2), L.immediate(3),
                L.Row.has(Signed));
}

void insertField(Lifter &L) {
  L.insertBits(L.general(0), L.count() == 4 ? L.general(1) : constant(0),
               L.immediate(L.count() - 2), L.immediate(L.count() - 1));
}

void reverseBytes(Lifter &L) {
  L.reverse(L.general(0), L.general(1), 1, L.Row.Lane);
}

void packHalves(Lifter &L) {
  unsigned FromFirst = L.Mnemonic == "pkhtb";
  Slice First = L.general(1), Second = L.inRegister(L.read(2), 4);
  L.shuffle(L.general(0), 2, [&](unsigned I) {
    return L.lane(I == FromFirst ? First : Second, 2, I);
  });
}

void multiplyAndSubtract(Lifter &L) {
  L.compute(Op::Sub, L.general(0), L.general(3),
            L.computed(Op::Mul, 4, L.general(1), L.general(2)));
}

void multiplyInto(Lifter &L, llvm::ArrayRef<Operand> Inputs) {
  Slice Product = L.mixed(8, Inputs);
  L.copy(L.general(0), L.lane(Product, 4, 0));
  L.copy(L.general(1), L.lane(Product, 4, 1));
  if (L.SetsFlags)
    L.mix(Nzcv.part(0, 2), {Product});
}

void multiplyHigh(Lifter &L) {
  L.copy(L.general(0),
         L.highProduct(L.general(1), L.general(2), /*Signed=*/true));
}

const Family<Lifter> Families[] = {
    {"clz", countLeadingZeros},
    {"movt", moveTop},
    {"adr", loadAddress},
    {"uxt{,a}b", extend, {1}},
    {"uxt{,a}h", extend, {2}},
    {"sxt{,a}b", extend, {1, Signed}},
    {"sxt{,a}h", extend, {2, Signed}},
    {"ubfx", extractField},
    {"sbfx", extractField, {0, Signed}},
    {"bfi bfc", insertField},
    {"rev", reverseBytes, {4}},
    {"rev16", reverseBytes, {2}},
    {"pkh{bt,tb}", packHalves},
    {"revsh rbit {s,u}div {s,u}xt{,a}b16 crc32{,c}{b,h,w}", opaque},

    {"mls", multiplyAndSubtract},
    {"umaal smlal{bb,bt,tb,tt} sml{a,s}ld{,x}", multiplyLongAndAdd},
    {"smul{bb,bt,tb,tt,wb,wt} smmulr smm{la,ls}{,r} smusd{,x} usad{,a}8",
     opaque},
    {"smmul", multiplyHigh},
    {"smla{bb,bt,tb,tt,wb,wt} sm{lad,lsd,uad}{,x} {s,u}sat{,16} "
     "q{,d}{add,sub}",
     opaque,
     {0, SetsQ}},

    {"{s,u}{add8,add16,sub8,sub16,asx,sax}", opaque, {0, SetsGe}},
    {"{q,uq,sh,uh}{add8,add16,sub8,sub16,asx,sax}", opaque},
    {"sel", opaque, {0, ReadsGe}},
};

} // namespace

void multiplyLong(Lifter &L, bool IsSigned) {
  if (L.SetsFlags)
    return multiplyInto(L, {L.general(2), L.general(3)});
  const Slice High = L.highProduct(L.general(2), L.general(3), IsSigned);
  L.compute(Op::Mul, L.general(0), L.general(2), L.general(3));
  L.copy(L.general(1), High);
}

void multiplyLongAndAdd(Lifter &L) {
  multiplyInto(L, {L.general(0), L.general(1), L.general(2), L.general(3)});
}

Table integerFamilies() { return Families; }

} // namespace onsoc::verifier::arm
