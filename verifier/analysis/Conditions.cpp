//===- Conditions.cpp - Which way a branch can go -------------------------===//

#include "verifier/analysis/Conditions.h"
#include "verifier/analysis/Context.h"

using namespace llvm;

namespace onsoc::verifier {

namespace {
enum Flag : unsigned { N = 1, Z = 2, V = 4, C = 8 };
} // namespace

static Condition opposite(Condition Cond) {
  return Condition(to_underlying(Cond) ^ 1);
}

static bool isNegated(Condition Cond) { return to_underlying(Cond) & 1; }

static unsigned flagsUsedBy(Condition Cond) {
  static constexpr unsigned Used[] = {Z, C, C | Z, N | V, N | V | Z, N, V, 0};
  return Used[to_underlying(Cond) / 2];
}

static bool holds(Condition Cond, unsigned Flags, const Abi &Convention) {
  const bool Equal = Flags & Z;
  const bool Below = bool(Flags & C) == Convention.CarryIsBorrow;
  const bool Less = bool(Flags & N) != bool(Flags & V);
  const bool Results[] = {
      Equal,         Below,           Below || Equal,  Less,
      Less || Equal, bool(Flags & N), bool(Flags & V), true};
  return Results[to_underlying(Cond) / 2] != isNegated(Cond);
}

std::optional<unsigned> constantFlags(const Comparison &Of,
                                      const Abi &Convention) {
  const std::optional<uint64_t> A = constantIn(Cells(Of.A, Of.Size)),
                                B = constantIn(Cells(Of.B, Of.Size));
  if (!A || !B)
    return std::nullopt;
  const unsigned Bits = 8 * Of.Size;
  const int Sign = Of.IsAddition ? 1 : -1;
  const Wide Unsigned = Wide(*A) + Sign * Wide(*B);
  const Wide Signed =
      Wide(SignExtend64(*A, Bits)) + Sign * Wide(SignExtend64(*B, Bits));
  const int64_t Result = SignExtend64(uint64_t(Unsigned), Bits);
  const bool Wrapped = Unsigned >> Bits;
  const bool Carry =
      Of.IsAddition || Convention.CarryIsBorrow ? Wrapped : !Wrapped;
  return (Result < 0 ? N : 0U) | (Result == 0 ? Z : 0U) |
         (Signed != Result ? V : 0U) | (Carry ? C : 0U);
}

/// Narrows two ranges to the members for which Cond can hold, if any.
static bool narrowRanges(Interval &A, Interval &B, Condition Cond) {
  const unsigned Size = A.size();
  auto Narrow = [](Interval &Range, std::optional<Interval> To) {
    Range = To.value_or(Range);
    return To.has_value();
  };
  auto Within = [&](Interval &Range, Wide Low, Wide High) {
    return Low <= High &&
           Narrow(Range, Range.meet(Interval::of({Low, High, 1}, Size)));
  };
  // Requires that Lower + Gap <= Upper.
  auto Order = [&](Interval &Lower, Interval &Upper, int Gap, bool Signed) {
    const Bounds L = Signed ? Lower.asSigned() : Lower.asUnsigned();
    const Bounds U = Signed ? Upper.asSigned() : Upper.asUnsigned();
    return Within(Lower, L.Low, std::min(L.High, U.High - Gap)) &&
           Within(Upper, std::max(U.Low, L.Low + Gap), U.High);
  };

  const bool Signed = Cond >= Condition::Less;
  switch (Cond) {
  case Condition::Equal:
    return Narrow(A, A.meet(B)) && Narrow(B, B.meet(A));
  case Condition::NotEqual:
    if (B.isExact())
      return Narrow(A, A.without(B.first()));
    return !A.isExact() || Narrow(B, B.without(A.first()));
  case Condition::Below:
  case Condition::Less:
    return Order(A, B, 1, Signed);
  case Condition::AboveOrEqual:
  case Condition::GreaterOrEqual:
    return Order(B, A, 0, Signed);
  case Condition::BelowOrEqual:
  case Condition::LessOrEqual:
    return Order(A, B, 0, Signed);
  case Condition::Above:
  case Condition::Greater:
    return Order(B, A, 1, Signed);
  case Condition::Negative:
  case Condition::NotNegative: {
    Interval Difference = A + -B, Zero = Interval::exactly(0, Size);
    const bool Possible = Cond == Condition::Negative
                              ? Order(Difference, Zero, 1, true)
                              : Order(Zero, Difference, 0, true);
    return Possible && Narrow(A, A.meet(Difference + B));
  }
  default:
    return true;
  }
}

/// Two pointers into one region compare as their offsets do, provided that
/// neither has wrapped around.
static bool narrowOffsets(Form &A, Form &B, Condition Cond) {
  if (Cond > Condition::NotEqual) {
    auto IsNear = [](const Form &Pointer) {
      const Bounds Offsets = Pointer.Offset.asSigned();
      const Wide Limit = Wide(1) << (8 * Pointer.Offset.size() - 3);
      return -Limit < Offsets.Low && Offsets.High < Limit;
    };
    // A signed order would also depend on where the region lies.
    if (Cond >= Condition::Less || A.Minus || !has_single_bit(A.Plus) ||
        !IsNear(A) || !IsNear(B))
      return true;
    constexpr int ToSigned =
        to_underlying(Condition::Less) - to_underlying(Condition::Below);
    Cond = Condition(to_underlying(Cond) + ToSigned);
  }
  return narrowRanges(A.Offset, B.Offset, Cond);
}

static bool isNull(const Form &Word) {
  return Word.isNumber() && Word.Offset.isExact() && Word.Offset.first() == 0;
}

static bool isNeverNull(const Form &Word) {
  return has_single_bit(Word.Plus) && !Word.Minus && Word.Offset.isExact() &&
         (Word.Plus & region::Stacks);
}

static bool narrowForms(Form &A, Form &B, Condition Cond) {
  if (!A.hasBasesOf(B))
    return Cond != Condition::Equal ||
           !((isNull(A) && isNeverNull(B)) || (isNull(B) && isNeverNull(A)));
  return A.isNumber() ? narrowRanges(A.Offset, B.Offset, Cond)
                      : narrowOffsets(A, B, Cond);
}

/// Narrows two values to the members for which Cond can hold, if any.
static bool narrowValues(Value &A, Value &B, Condition Cond) {
  if (A.only() && B.only())
    return narrowForms(A.Forms[0], B.Forms[0], Cond);
  if (!A.only() && !B.only())
    return true;
  const bool LeftVaries = !A.only();
  Value &Several = LeftVaries ? A : B;
  SmallVector<Form, 1> Kept;
  for (Form Each : Several.Forms) {
    Form Other = (LeftVaries ? B : A).Forms[0];
    if (LeftVaries ? narrowForms(Each, Other, Cond)
                   : narrowForms(Other, Each, Cond))
      Kept.push_back(Each);
  }
  Several.Forms = std::move(Kept);
  return !Several.Forms.empty();
}

void Conditions::compare(const State &Now, Cells A, Cells B, Condition Cond,
                         Choice &Outcomes) {
  Value Left = Ctx.Values.read(A, Now.Known);
  Value Right = Ctx.Values.read(B, Now.Known);
  if (!Left.isNumber() || !Right.isNumber()) {
    Left = Ctx.Layout.withAddresses(Left);
    Right = Ctx.Layout.withAddresses(Right);
  }

  constexpr uint64_t FewValues = 128;
  Outcomes.IsNarrow = Left.Forms[0].hasBasesOf(Right.Forms[0]);
  for (const Value *Side : {&Left, &Right}) {
    const Interval &Range = Side->Forms[0].Offset;
    Outcomes.IsNarrow &= Range.steps() <= FewValues;
    if (Range.span() < Interval::maskOf(Range.size()) / 4)
      append_values(Outcomes.Limits, Range.signedFirst(),
                    SignExtend64(Range.last(), 8 * Range.size()));
  }

  auto Learn = [&](std::optional<PathKnowledge> &Path, Condition Holding) {
    Value NarrowLeft = Left, NarrowRight = Right;
    if (!Path || !narrowValues(NarrowLeft, NarrowRight, Holding)) {
      Path.reset();
      return;
    }
    if (!(NarrowLeft == Left))
      Ctx.Values.learn(A, NarrowLeft, Path->Known);
    if (!(NarrowRight == Right))
      Ctx.Values.learn(B, NarrowRight, Path->Known);
  };
  Learn(Outcomes.IfTrue, Cond);
  Learn(Outcomes.IfFalse, opposite(Cond));
}

/// The one comparison that set all of the flags in Used.
const Comparison *Conditions::comparisonBehind(Cells Flags,
                                               unsigned Used) const {
  const Cell First = Flags[countr_zero(Used)];
  const Comparison *Of = Ctx.Values.comparisonOf(First);
  if (!Of)
    return nullptr;
  // A logical operation compares with zero, and then clears V and C itself.
  const bool WithZero =
      !Of->IsAddition && constantIn(Cells(Of->B, Of->Size)) == 0U;
  for (auto [I, Flag] : enumerate(Flags)) {
    const unsigned Bit = 1U << I;
    const bool AsIfCompared =
        WithZero && (Bit & (V | C)) &&
        Flag == Cell::constant(Bit == C && !Ctx.Convention.CarryIsBorrow);
    if ((Used & Bit) && Flag != Cell(First.node(), I, false) && !AsIfCompared)
      return nullptr;
  }
  return Of;
}

Choice Conditions::test(const State &Now, Condition Cond) {
  const Cells Flags = Now[Ctx.Convention.Flags];
  const unsigned Used = flagsUsedBy(Cond);
  Inputs From;
  unsigned Fixed = 0, Set = 0;
  for (auto [I, Flag] : enumerate(Flags)) {
    if (Used >> I & 1)
      Ctx.Values.gather(Flag, From);
    Fixed |= Flag.isConstant() << I;
    Set |= (Flag.isConstant() && Flag.byte()) << I;
  }

  uint16_t Possible[2] = {};
  for (unsigned Each = 0; Each < 16; ++Each)
    if ((Now.PossibleFlags >> Each & 1) && (Each & Fixed) == Set)
      Possible[holds(Cond, Each, Ctx.Convention)] |= 1 << Each;
  Choice Outcomes;
  Outcomes.Secret = From.Secret;
  if (Possible[true])
    Outcomes.IfTrue = {Now.Known, Possible[true]};
  if (Possible[false])
    Outcomes.IfFalse = {Now.Known, Possible[false]};
  if (!(Used & ~Fixed))
    Outcomes.Limits.push_back(Ctx.LastBound);
  if (From.Secret || !Outcomes.isOpen())
    return Outcomes;

  const Comparison *Of = comparisonBehind(Flags, Used);
  if (!Of)
    return Outcomes;
  Comparison Subtraction = *Of;
  const MutableCells A(Subtraction.A, Of->Size), B(Subtraction.B, Of->Size);
  if (Of->IsAddition) {
    // Adding a constant is subtracting its negative, but for x86's carry.
    const uint64_t Number = constantIn(B).value_or(0);
    if (!(Number << (65 - 8 * Of->Size)))
      return Outcomes;
    spell(-Number, B);
    if (Ctx.Convention.CarryIsBorrow && (Used & C)) {
      if (Used != C)
        return Outcomes;
      Cond = opposite(Cond);
    }
  }
  compare(Now, A, B, Cond, Outcomes);
  return Outcomes;
}

Choice Conditions::testNotZero(const State &Now, Cells Word) {
  Choice Outcomes;
  Outcomes.IfTrue = Outcomes.IfFalse = PathKnowledge(Now);
  Outcomes.Secret = Ctx.Values.inputsOf(Word).Secret;
  if (!Outcomes.Secret)
    compare(Now, Word, CellBuffer(Word.size(), Cell::constant(0)),
            Condition::NotEqual, Outcomes);
  return Outcomes;
}

} // namespace onsoc::verifier
