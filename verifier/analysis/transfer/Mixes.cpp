//===- Mixes.cpp - Effects of which little or nothing is known ------------===//

#include "verifier/analysis/transfer/Arithmetic.h"
#include "verifier/analysis/transfer/Conditions.h"

using namespace llvm;

namespace onsoc::verifier {

/// Nothing is known of what the operation did with an address.
Taint Arithmetic::scrambled(Taint From) {
  if (From.Provenance & region::Tracked)
    From.Provenance |= setOf(region::Subtracted);
  if (From.Provenance)
    From.Provenance |= setOf(region::Forged);
  return From;
}

void Arithmetic::mix(const Effect &Does, MutableCells Into) {
  const unsigned Lane = Does.Lane ? Does.Lane : Into.size();
  Taint Shared;
  SmallVector<Cells, 3> ByLane;
  for (const Operand &Each : {Does.A, Does.B, Does.C})
    if (Each.isRegister() && Each.Bytes.Size == Into.size())
      ByLane.push_back(Now[Each.Bytes]);
    else if (Each.isRegister())
      M.Values.gather(Now[Each.Bytes], Shared);
    else if (Each.Is == Operand::Kind::Address)
      Shared.Provenance |=
          Value(M.Layout.imagePointer(Each.Value)).provenance();

  // Neighbours that inherit the same share a node.
  Taint Run;
  unsigned Begin = 0;
  for (unsigned At = 0; At < Into.size(); At += Lane) {
    Taint From = Shared;
    for (const Cells Each : ByLane)
      M.Values.gather(Each.slice(At, Lane), From);
    if (At && !(Run.covers(From) && From.covers(Run))) {
      M.Values.defineOpaque(Into.slice(Begin, At - Begin), scrambled(Run));
      Begin = At;
    }
    Run = From;
  }
  M.Values.defineOpaque(Into.drop_front(Begin), scrambled(Run));
}

void Arithmetic::highProduct(const Effect &Does, MutableCells Into) {
  const Cells A = Now[Does.A.Bytes], B = Now[Does.B.Bytes];
  const Taint From = M.Values.taintOf(A) | M.Values.taintOf(B);
  if (From.Secret || (From.Provenance & region::Tracked))
    return mix(Does, Into);
  const unsigned Bits = 8 * Into.size();
  auto EndsOf = [&](Cells Factor) {
    const Value Read = M.Values.read(Factor, Now.Known);
    const Interval Range =
        Read.isNumber() ? Read.range() : Interval::any(Factor.size());
    const Bounds Ends = Does.C.Value ? Range.asSigned() : Range.asUnsigned();
    return std::array{Ends.Low, Ends.High};
  };
  // A product is extreme where both its factors are.
  SmallVector<Wide, 4> Corners;
  for (const Wide Left : EndsOf(A))
    for (const Wide Right : EndsOf(B))
      Corners.push_back(Does.C.Value ? Left * Right >> Bits
                                     : Wide(__uint128_t(Left) * Right >> Bits));
  M.Values.define(Into, Value::number(Interval::of({*min_element(Corners),
                                                    *max_element(Corners), 1},
                                                   Into.size()),
                                      scrambled(From).Provenance));
}

void Arithmetic::carryOfSub(const Effect &Does, MutableCells Into) {
  constexpr unsigned Half = 4, CarryFlag = 3;
  const CellBuffer HighA = M.operand(Now, Does.A, Half),
                   HighB = M.operand(Now, Does.B, Half);
  const Cell Carry = Now[Does.C.Bytes].front();
  if (const auto A = constantIn(HighA), B = constantIn(HighB); A && B) {
    Into[0] = *A == *B ? Carry : Cell::constant(*A > *B);
    return;
  }
  const Definition *Low = M.Past.definitionOf(Carry.node());
  if (Carry.isSecret() || anySecret(HighA) || anySecret(HighB) || !Low ||
      Low->Is != Definition::Kind::Effect || Low->Does != Op::FlagsOfSub ||
      Low->A.size() != Half || Carry.index() != CarryFlag)
    return mix(Does, Into);

  CellBuffer A{Cells(Low->A)}, B{Cells(Low->B)};
  A.append(HighA);
  B.append(HighB);
  Taint From = M.Values.taintOf(A) | M.Values.taintOf(B);
  From.Provenance &= Now.Exposed.Watched;
  const NodeId Id = M.Values.createOpaque(scrambled(From));
  M.Past.define(Id, {Definition::Kind::Effect, Does.Does, Cells(A), Cells(B)});
  Into[0] = Cell(Id, CarryFlag, /*Secret=*/false);
}

void Arithmetic::countLeadingZeros(Cells From, MutableCells Into) {
  const Taint Counted = scrambled(M.Values.taintOf(From));
  const Bounds Range = M.Values.read(From, Now.Known).range().asUnsigned();
  const bool MayBeZero =
      !Range.Low &&
      !isKnownAtLeast(M, Now, From, Word::constant(1, From.size()));
  auto ZerosOf = [&](uint64_t Number) {
    return Wide(8 * From.size() - bit_width(Number));
  };
  const Bounds Zeros{
      ZerosOf(Range.High),
      ZerosOf(std::min<uint64_t>(std::max<uint64_t>(Range.Low, !MayBeZero),
                                 Range.High)),
      1};
  M.Values.define(
      Into, Value::number(Interval::of(Zeros, Into.size()), Counted.Provenance),
      Counted.Secret != 0, Counted.Secret);
  if (Into[0].hasNode())
    M.Past.define(Into[0].node(),
                  {Definition::Kind::Effect, Op::CountLeadingZeros, From});
}

} // namespace onsoc::verifier
