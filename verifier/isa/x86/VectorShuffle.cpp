//===- VectorShuffle.cpp - x86 vector moves and shuffles ------------------===//
//
// These are exact to the byte: compiled code parks secrets, counters and
// pointers side by side in one register.
//
//===----------------------------------------------------------------------===//

#include "verifier/isa/x86/Vector.h"

namespace onsoc::verifier::x86 {
namespace {

/// Most shuffles work within each block of 16 bytes (8 in MMX) alone.
unsigned lanesPerBlock(const VectorOperation &V) {
  return std::max(std::min<unsigned>(V.Out.Size, 16) / V.L.Row.Lane, 1U);
}

void move(VectorOperation &V) {
  V.L.require(V.in(0).Size == V.Out.Size);
  V.forward(V.in(0));
}

void moveElement(VectorOperation &V) {
  V.forward(V.L.low(V.in(0), V.L.Row.Lane));
}

/// The result is the first input, with one lane replaced.
void replaceLane(VectorOperation &V, unsigned Index, Slice Element) {
  V.L.shuffle(V.Out, Element.Size, [&](unsigned I) {
    return I == Index ? Element : V.L.lane(V.in(0), Element.Size, I);
  });
}

/// `movss` merges between registers, and clears the rest when it loads.
void moveScalar(VectorOperation &V) {
  Slice Element = V.L.low(V.last(), V.L.Row.Lane);
  if (V.L.argument(0).isMemory() || V.L.argument(1).isMemory())
    V.forward(Element);
  else
    replaceLane(V, 0, Element);
}

void moveHalf(VectorOperation &V) {
  unsigned Half = V.L.Row.has(High);
  if (V.L.argument(0).isMemory())
    V.forward(V.L.lane(V.in(0), 8, Half));
  else
    replaceLane(V, Half, V.L.low(V.in(1), 8));
}

void moveHighToLow(VectorOperation &V) {
  replaceLane(V, 0, V.L.lane(V.in(1), 8, 1));
}

void insert(VectorOperation &V) {
  unsigned Lane = V.L.Row.Lane;
  if (V.L.require(V.Out.Size > Lane))
    replaceLane(V, V.immediate() % (V.Out.Size / Lane), V.L.low(V.in(1), Lane));
}

void extract(VectorOperation &V) {
  unsigned Lane = V.L.Row.Lane, Size = V.in(0).Size;
  if (V.L.require(Size > Lane))
    V.forward(V.L.lane(V.in(0), Lane, V.immediate() % (Size / Lane)));
}

void insertps(VectorOperation &V) {
  unsigned Control = V.immediate();
  unsigned From = V.in(1).Size == 4 ? 0 : Control >> 6, To = Control >> 4 & 3;
  V.L.shuffle(V.Out, 4, [&](unsigned I) {
    if (Control >> I & 1)
      return Slice();
    return I == To ? V.L.lane(V.in(1), 4, From) : V.L.lane(V.in(0), 4, I);
  });
}

void broadcast(VectorOperation &V) {
  V.L.repeat(V.Out, V.L.low(V.in(0), V.L.Row.Lane), V.L.Row.Lane);
}

void duplicate(VectorOperation &V) {
  unsigned Lane = V.L.Row.Lane, Odd = V.L.Row.has(High);
  V.L.shuffle(V.Out, Lane, [&](unsigned I) {
    return V.L.lane(V.in(0), Lane, (I & ~1U) + Odd);
  });
}

void unpack(VectorOperation &V) {
  unsigned Lane = V.L.Row.Lane, Count = lanesPerBlock(V);
  unsigned Start = V.L.Row.has(High) ? Count / 2 : 0;
  V.L.shuffle(V.Out, Lane, [&](unsigned I) {
    return V.L.lane(V.in(I % 2), Lane, I - I % Count + Start + I % Count / 2);
  });
}

void blend(VectorOperation &V) {
  unsigned Lane = V.L.Row.Lane;
  V.L.shuffle(V.Out, Lane, [&](unsigned I) {
    return V.L.lane(V.in(V.immediate() >> I % 8 & 1), Lane, I);
  });
}

/// The lane of its group of four that the immediate picks for lane I.
unsigned oneOfFour(VectorOperation &V, unsigned I) {
  return (I & ~3U) + (V.immediate() >> 2 * (I % 4) & 3);
}

/// Within groups of Group bytes, the last input says which lane to take from
/// the first, or the other way round if IndicesFirst.
void permuteByRegister(VectorOperation &V, unsigned Group, bool IndicesFirst) {
  Lifter &L = V.L;
  unsigned Lane = L.Row.Lane, Size = V.Out.Size;
  Slice Table = V.in(IndicesFirst), Indices = V.in(!IndicesFirst);
  // Turns the number of each lane into the numbers of its bytes.
  Slice Bytes =
      L.computed(Op::And, Size, Indices, constant(Group / Lane - 1), Lane);
  L.compute(Op::Mul, Bytes, Bytes, constant(Lane * 0x0101010101010101), Lane);
  L.compute(Op::Add, Bytes, Bytes, constant(0x0706050403020100), Lane);
  for (unsigned I = 0; I < Size / Group; ++I)
    L.permute(L.lane(V.Out, Group, I), L.lane(Table, Group, I),
              L.lane(Bytes, Group, I));
}

void shuffleFours(VectorOperation &V) {
  unsigned Lane = V.L.Row.Lane;
  V.L.shuffle(V.Out, Lane, [&](unsigned I) {
    return V.L.lane(V.in(0), Lane, oneOfFour(V, I));
  });
}

void vpermilps(VectorOperation &V) {
  if (V.Immediate)
    shuffleFours(V);
  else
    permuteByRegister(V, 16, /*IndicesFirst=*/false);
}

void permuteAcross(VectorOperation &V) {
  if (V.Immediate)
    shuffleFours(V);
  else if (V.L.require(V.Out.Size >= 16))
    permuteByRegister(V, V.Out.Size, /*IndicesFirst=*/true);
}

void shuffleWords(VectorOperation &V) {
  unsigned Shuffled = V.L.Row.has(High);
  V.L.shuffle(V.Out, 2, [&](unsigned I) {
    return V.L.lane(V.in(0), 2, I / 4 % 2 == Shuffled ? oneOfFour(V, I) : I);
  });
}

void shufps(VectorOperation &V) {
  V.L.shuffle(V.Out, 4, [&](unsigned I) {
    return V.L.lane(V.in(I / 2 % 2), 4, oneOfFour(V, I));
  });
}

void shufpd(VectorOperation &V) {
  V.L.shuffle(V.Out, 8, [&](unsigned I) {
    return V.L.lane(I % 2 ? V.last() : V.in(0), 8,
                    (I & ~1U) + (V.immediate() >> I & 1));
  });
}

void vpermilpd(VectorOperation &V) {
  if (V.Immediate)
    shufpd(V);
  else
    V.L.mixLanes(V.Out, 16, V.In);
}

void shuffleBytes(VectorOperation &V) {
  Lifter &L = V.L;
  unsigned Block = lanesPerBlock(V);
  // An index with its top bit set is out of range, and so gives zero.
  Slice Indices =
      L.computed(Op::And, V.Out.Size, V.in(1), constant(0x80 | (Block - 1)), 1);
  for (unsigned I = 0; I < V.Out.Size / Block; ++I)
    L.permute(L.lane(V.Out, Block, I), L.lane(V.in(0), Block, I),
              L.lane(Indices, Block, I));
}

void permuteBlocks(VectorOperation &V) {
  V.L.shuffle(V.Out, 16, [&](unsigned I) {
    unsigned Control = V.immediate() >> 4 * I;
    return Control & 8 ? Slice()
                       : V.L.lane(V.in(Control >> 1 & 1), 16, Control & 1);
  });
}

void shuffleBlocks(VectorOperation &V) {
  unsigned Count = V.Out.Size / 16, Bits = Count / 2;
  V.L.shuffle(V.Out, 16, [&](unsigned I) {
    return V.L.lane(V.in(I >= Count / 2), 16,
                    (V.immediate() >> Bits * I) & (Count - 1));
  });
}

/// Shifts right, by By lanes, each group of Count lanes of Upper:Lower. An
/// empty input is zero.
void funnel(VectorOperation &V, Slice Upper, Slice Lower, unsigned Count,
            unsigned By) {
  unsigned Lane = V.L.Row.Lane;
  V.L.shuffle(V.Out, Lane, [&](unsigned I) {
    unsigned From = I % Count + By;
    Slice Source = From < Count ? Lower : Upper;
    if (From >= 2 * Count || Source.empty())
      return Slice();
    return V.L.lane(Source, Lane, I - I % Count + From % Count);
  });
}

void alignBytes(VectorOperation &V) {
  funnel(V, V.in(0), V.in(1), lanesPerBlock(V), V.immediate());
}

void alignAcross(VectorOperation &V) {
  unsigned Count = V.Out.Size / V.L.Row.Lane;
  funnel(V, V.in(0), V.in(1), Count, V.immediate() & (Count - 1));
}

void shiftBytes(VectorOperation &V) {
  unsigned By = std::min(V.immediate(), 16U);
  if (V.L.Row.has(Leftwards))
    funnel(V, V.in(0), {}, 16, 16 - By);
  else
    funnel(V, {}, V.in(0), 16, By);
}

/// SSE4a's bit fields lie in the lower half of a register. The upper half of
/// the result is undefined, and is zero on the processors that have them.
void bitField(VectorOperation &V) {
  Lifter &L = V.L;
  bool Inserts = L.Mnemonic == "insertq";
  Slice Dst = L.low(V.Out, 8), Source = L.low(V.last(), 8);
  unsigned Width = V.Immediate ? L.immediate(L.count() - 2) & 63 : 0;
  unsigned Lowest = V.Immediate.value_or(0) & 63;
  if (Width == 0 || Width + Lowest > 64)
    L.mix(Dst, V.In);
  else if (Inserts)
    L.insertBits(Dst, Source, Lowest, Width);
  else
    L.extractBits(Dst, Source, Lowest, Width, /*Signed=*/false);
  L.zeroAbove(V.Out, 8);
}

/// Any element may go anywhere, as a register or the write mask says.
void rearrange(VectorOperation &V) {
  llvm::SmallVector<Operand, 4> Inputs(V.In);
  Inputs.push_back(V.L.Encoded.Mask);
  V.L.mix(V.Out, Inputs);
}

const Family<VectorOperation> Families[] = {
    {"{,v}mov{dqa,dqu,aps,apd,ups,upd} {,v}movnt{dq,dqa,ps,pd} movntq "
     "{,v}lddqu vmovdqa{32,64} vmovdqu{8,16,32,64}",
     move,
     {0, Unary}},
    {"{,v}movd", moveElement, {4, Unary}},
    {"{,v}movq movq2dq movdq2q", moveElement, {8, Unary}},
    {"{,v}movss", moveScalar, {4}},
    {"{,v}movsd", moveScalar, {8}},
    {"{,v}movlp{s,d}", moveHalf},
    {"{,v}mov{hps,hpd,lhps}", moveHalf, {0, High}},
    {"{,v}movhlps", moveHighToLow},

    {"{,v}pinsrb", insert, {1}},
    {"{,v}pinsrw", insert, {2}},
    {"{,v}pinsrd", insert, {4}},
    {"{,v}pinsrq", insert, {8}},
    {"vinsert{i,f}{128,32x4,64x2}", insert, {16}},
    {"vinsert{i,f}{32x8,64x4}", insert, {32}},
    {"{,v}insertps", insertps},
    {"insertq extrq", bitField},
    {"{,v}pextrb", extract, {1, Unary}},
    {"{,v}pextrw", extract, {2, Unary}},
    {"{,v}pextrd {,v}extractps", extract, {4, Unary}},
    {"{,v}pextrq", extract, {8, Unary}},
    {"vextract{i,f}{128,32x4,64x2}", extract, {16}},
    {"vextract{i,f}{32x8,64x4}", extract, {32}},

    {"vpbroadcastb", broadcast, {1}},
    {"vpbroadcastw", broadcast, {2}},
    {"vpbroadcastd vbroadcastss", broadcast, {4}},
    {"vpbroadcastq vbroadcast{sd,i32x2,f32x2}", broadcast, {8}},
    {"vbroadcast{i,f}{128,32x4,64x2}", broadcast, {16}},
    {"vbroadcast{i,f}{32x8,64x4}", broadcast, {32}},
    {"{,v}movsldup", duplicate, {4, Unary}},
    {"{,v}movshdup", duplicate, {4, Unary | High}},
    {"{,v}movddup", duplicate, {8, Unary}},

    {"{,v}punpcklbw", unpack, {1}},
    {"{,v}punpcklwd", unpack, {2}},
    {"{,v}punpckldq {,v}unpcklps", unpack, {4}},
    {"{,v}punpcklqdq {,v}unpcklpd", unpack, {8}},
    {"{,v}punpckhbw", unpack, {1, High}},
    {"{,v}punpckhwd", unpack, {2, High}},
    {"{,v}punpckhdq {,v}unpckhps", unpack, {4, High}},
    {"{,v}punpckhqdq {,v}unpckhpd", unpack, {8, High}},

    {"{,v}pblendw", blend, {2}},
    {"vpblendd {,v}blendps", blend, {4}},
    {"{,v}blendpd", blend, {8}},

    {"{,v}pshufb", shuffleBytes, {1, LoadsAll}},
    {"pshufw", shuffleFours, {2, Unary}},
    {"{,v}pshufd", shuffleFours, {4, Unary}},
    {"{,v}pshuflw", shuffleWords, {0, Unary}},
    {"{,v}pshufhw", shuffleWords, {0, Unary | High}},
    {"{,v}shufps", shufps},
    {"{,v}shufpd", shufpd},
    {"vpermilps", vpermilps, {4, LoadsAll}},
    {"vpermilpd", vpermilpd, {0, LoadsAll}},
    {"vpermb", permuteAcross, {1, LoadsAll}},
    {"vpermw", permuteAcross, {2, LoadsAll}},
    {"vperm{d,ps}", permuteAcross, {4, LoadsAll}},
    {"vperm{q,pd}", permuteAcross, {8, LoadsAll}},
    {"vperm2{i,f}128", permuteBlocks},
    {"vshuf{i,f}{32x4,64x2}", shuffleBlocks},

    {"{,v}palignr", alignBytes, {1}},
    {"valignd", alignAcross, {4}},
    {"valignq", alignAcross, {8}},
    {"{,v}pslldq", shiftBytes, {1, Leftwards}},
    {"{,v}psrldq", shiftBytes, {1}},

    {"vperm{i,t}2{b,w,d,q,ps,pd}", rearrange, {0, Accumulates | LoadsAll}},
    {"vp{compress,expand}{b,w,d,q} v{compress,expand}p{s,d}", rearrange},
};

} // namespace

VectorTable shuffleFamilies() { return Families; }

} // namespace onsoc::verifier::x86
