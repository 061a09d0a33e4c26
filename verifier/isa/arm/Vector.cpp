//===- Vector.cpp - Arm NEON and floating point ---------------------------===//

#include "verifier/isa/arm/Lifter.h"

using namespace llvm;

namespace onsoc::verifier::arm {
namespace {

enum Trait : uint8_t {
  /// Reads its destination.
  Accumulates = 1 << 0,
  /// May set FPSCR's saturation bit. Floating-point types imply the like.
  Saturates = 1 << 1,
  /// Raises no exception, even with a floating-point type.
  Quiet = 1 << 2,
  /// The lanes of the result are twice, or half, the size of the data type.
  Widens = 1 << 3,
  Narrows = 1 << 4,
  InvertsSecond = 1 << 5,
};

bool isFloat(const Lifter &L) { return L.Types.contains('f'); }

unsigned laneSize(const Lifter &L) {
  unsigned Size = L.typeSize();
  return L.Row.has(Widens) ? 2 * Size : L.Row.has(Narrows) ? Size / 2 : Size;
}

/// Notes that Inputs may change FPSCR, if they may, and returns the modes, on
/// which the result then depends.
Operand floatModes(Lifter &L, ArrayRef<Operand> Inputs) {
  if (L.Row.has(Quiet) || !(L.Row.has(Saturates) || isFloat(L)))
    return {};
  SmallVector<Operand, 6> Causes(Inputs);
  Causes.push_back(FloatControl);
  L.mayChange(FloatStatus, Causes);
  return FloatControl;
}

/// Each lane of the result depends on the matching element of each input, and
/// on any input that is a single element.
void mixByLane(Lifter &L, unsigned Lane) {
  Slice Dst = L.vector(0);
  SmallVector<Operand, 6> Inputs, Shared;
  if (L.Row.has(Accumulates))
    Inputs.push_back(Dst);
  for (unsigned I = 1; I < L.count(); ++I)
    if (L.term(I).isName())
      (L.term(I).Index ? Shared : Inputs).push_back(L.vector(I));

  SmallVector<Operand, 6> All = Inputs;
  All.append(Shared);
  if (Operand Modes = floatModes(L, All))
    Shared.push_back(Modes);
  L.mixElements(Dst, Lane, Inputs, Shared);
}

void whole(Lifter &L) { mixByLane(L, L.vector(0).Size); }

void lanewise(Lifter &L) {
  bool IsScalar = L.vector(0).Size == 4 || L.Types.contains("f64");
  if (IsScalar)
    whole(L);
  else
    mixByLane(L, laneSize(L));
}

void bytewise(Lifter &L) { mixByLane(L, 1); }

void pairwise(Lifter &L) {
  Slice A = L.vector(1), B = L.vector(2);
  L.mixPairs(L.vector(0), laneSize(L), A, B, floatModes(L, {A, B}));
}

void exact(Lifter &L) {
  bool Shifts = L.Row.Does == Op::ShiftLeft || L.Row.Does == Op::ShiftRight;
  if (isFloat(L) || L.Types.starts_with("p") || L.term(2).Index ||
      Shifts != L.term(2).isInteger())
    return lanewise(L);
  Op Does = L.Row.Does == Op::ShiftRight && L.Types.starts_with("s")
                ? Op::ShiftRightSigned
                : L.Row.Does;
  L.compute(Does, L.vector(0), L.vector(1),
            Shifts ? constant(L.immediate(2)) : L.vector(2), laneSize(L));
}

void logical(Lifter &L) {
  Slice Dst = L.vector(0);
  bool Inverts = L.Row.has(InvertsSecond);
  if (L.count() == 2)
    return L.compute(L.Row.Does, Dst, Dst,
                     constant(Inverts ? ~L.immediate(1) : L.immediate(1)),
                     laneSize(L));
  Slice B = Inverts ? L.inverted(L.vector(2), Dst.Size) : L.vector(2);
  // Lanes the size of a pointer keep it whole.
  L.compute(L.Row.Does, Dst, L.vector(1), B, 4);
}

void invert(Lifter &L) {
  if (L.term(1).isInteger())
    L.repeat(L.vector(0), constant(~L.immediate(1)), laneSize(L));
  else
    bytewise(L);
}

Slice anyRegister(Lifter &L, unsigned I) {
  return L.term(I).Bytes.overlaps(General.all()) ? L.general(I) : L.vector(I);
}

void moveOne(Lifter &L) {
  Slice Dst = anyRegister(L, 0);
  if (L.term(1).isInteger())
    L.repeat(Dst, constant(L.immediate(1)), laneSize(L));
  else if (L.term(1).Is == Term::Kind::Float)
    L.mix(Dst, {});
  else if (L.require(L.Types != "f16"))
    L.resize(Dst, anyRegister(L, 1), L.Types.starts_with("s"));
}

void move(Lifter &L) {
  if (L.count() == 2)
    return moveOne(L);
  // The terms make up two words to write, and then two to read.
  SmallVector<Slice, 4> Words;
  for (unsigned I = 0; I < L.count(); ++I) {
    Slice Register = anyRegister(L, I);
    for (unsigned Word = 0; Word < Register.Size / 4U; ++Word)
      Words.push_back(L.lane(Register, 4, Word));
  }
  if (!L.require(Words.size() == 4))
    return;
  L.copy(Words[0], Words[2]);
  L.copy(Words[1], Words[3]);
}

void duplicate(Lifter &L) {
  L.repeat(L.vector(0), L.low(anyRegister(L, 1), laneSize(L)), laneSize(L));
}

void resize(Lifter &L) {
  L.resizeElements(L.vector(0), laneSize(L), L.vector(1),
                   L.Types.starts_with("s"));
}

void reverse(Lifter &L) {
  L.reverse(L.vector(0), L.vector(1), laneSize(L), L.Row.Lane);
}

void extract(Lifter &L) {
  L.extractVector(L.vector(0), L.vector(1), L.vector(2),
                  L.immediate(3) * laneSize(L));
}

void swap(Lifter &L) {
  Slice A = L.vector(0), B = L.vector(1), Old = L.apartFrom(A, A);
  L.copy(A, B);
  L.copy(B, Old);
}

template <Lifter::Interleaving How> void interleave(Lifter &L) {
  Slice A = L.vector(0), B = L.vector(1), Old = L.apartFrom(A, A);
  L.require(!A.overlaps(B));
  L.interleave(How, 0, A, laneSize(L), Old, B);
  L.interleave(How, 1, B, laneSize(L), Old, B);
}

void lookUp(Lifter &L) {
  SmallVector<Slice, 4> Entries;
  for (unsigned I = 1; I <= L.listLength(1); ++I)
    Entries.push_back(L.vector(I));
  L.lookUp(L.vector(0), Entries, L.vector(L.count() - 1),
           L.Row.has(Accumulates));
}

void compare(Lifter &L) {
  Operand A = L.vector(0), B = L.term(1).isName() ? L.vector(1) : Operand();
  L.mix(FloatFlags, {A, B, floatModes(L, {A, B})});
}

void select(Lifter &L) {
  L.require(L.Types != "f16");
  L.select(L.vector(0), L.test(*parseCondition(L.Mnemonic.take_back(2))),
           L.vector(1), L.vector(2));
}

const Family<Lifter> Families[] = {
    // Moves and shuffles.
    {"vmov", move},
    {"vdup", duplicate},
    {"vext", extract},
    {"vrev16", reverse, {2}},
    {"vrev32", reverse, {4}},
    {"vrev64", reverse, {8}},
    {"vswp", swap},
    {"vzip", interleave<Lifter::Interleaving::Zip>},
    {"vuzp", interleave<Lifter::Interleaving::Unzip>},
    {"vtrn", interleave<Lifter::Interleaving::Transpose>},
    {"vtbl", lookUp},
    {"vtbx", lookUp, {0, Accumulates}},

    // Logic.
    {"vand", logical, {0, 0, Op::And}},
    {"vbic", logical, {0, InvertsSecond, Op::And}},
    {"vorr", logical, {0, 0, Op::Or}},
    {"vorn", logical, {0, InvertsSecond, Op::Or}},
    {"veor", logical, {0, 0, Op::Xor}},
    {"vmvn", invert},
    {"vbsl vbit vbif", bytewise, {0, Accumulates}},

    // Arithmetic, on integers or floating point as the data type says.
    {"vadd", exact, {0, 0, Op::Add}},
    {"vsub", exact, {0, 0, Op::Sub}},
    {"vmul", exact, {0, 0, Op::Mul}},
    {"vabs vneg vcnt vcls vclz", lanewise, {0, Quiet}},
    {"v{abd,hadd,rhadd,hsub,max,min,maxnm,minnm,nmul,div,sqrt,tst} "
     "vc{eq,ge,gt,le,lt} vac{ge,gt} v{recpe,recps,rsqrte,rsqrts} "
     "vrint{a,m,n,p,r,x,z} vcvt{,r,a,m,n,p}",
     lanewise},
    {"v{,n}ml{a,s} vf{,n}m{a,s} vaba vcvt{b,t}", lanewise, {0, Accumulates}},
    {"vq{add,sub,abs,neg,dmulh,rdmulh}", lanewise, {0, Saturates}},
    {"vp{add,max,min}", pairwise},
    {"vcmp{,e}", compare},
    {"vsel{eq,ge,gt,vs}", select},

    // Shifts.
    {"vshl", exact, {0, 0, Op::ShiftLeft}},
    {"vshr", exact, {0, 0, Op::ShiftRight}},
    {"vrsh{l,r}", lanewise},
    {"vsli vsri v{,r}sra", lanewise, {0, Accumulates}},
    {"vq{shl,shlu,rshl}", lanewise, {0, Saturates}},

    // Changes of width.
    {"vmovl", resize, {0, Widens}},
    {"vmovn", resize, {0, Narrows}},
    {"v{addl,addw,subl,subw,abdl,mull,shll,paddl}", lanewise, {0, Widens}},
    {"v{mlal,mlsl,abal,padal}", lanewise, {0, Widens | Accumulates}},
    {"vqdmull", lanewise, {0, Widens | Saturates}},
    {"vqdml{a,s}l", lanewise, {0, Widens | Saturates | Accumulates}},
    {"v{,r}{addhn,subhn,shrn}", lanewise, {0, Narrows}},
    {"vq{mov,shr,rshr}{,u}n", lanewise, {0, Narrows | Saturates}},

    // Cryptography.
    {"aes{mc,imc} sha1h", whole},
    {"aes{e,d} sha1{c,m,p,su0,su1} sha256{h,h2,su0,su1}",
     whole,
     {0, Accumulates}},
};

} // namespace

Table vectorFamilies() { return Families; }

} // namespace onsoc::verifier::arm
