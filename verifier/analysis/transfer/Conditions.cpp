//===- Conditions.cpp - Which way a branch can go -------------------------===//

#include "verifier/analysis/transfer/Conditions.h"
#include "verifier/isa/Flags.h"

using namespace llvm;

namespace onsoc::verifier {

using namespace flag;

static Condition opposite(Condition Cond) {
  return Condition(to_underlying(Cond) ^ 1);
}

std::optional<unsigned> constantFlags(Cells Left, Cells Right, bool IsAddition,
                                      const Abi &Convention) {
  const std::optional<uint64_t> A = constantIn(Left), B = constantIn(Right);
  if (!A || !B)
    return std::nullopt;
  return flagsOf(*A, *B, Left.size(), IsAddition, Convention);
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

/// The regions whose addresses a comparison shows something of. Comparing two
/// pointers shows only their distance, and equality too little to go by.
static RegionSet addressesShownBy(const Value &Left, const Value &Right,
                                  Condition Cond) {
  RegionSet Shown = 0;
  for (const Value *Side : {&Left, &Right})
    if (Side->isNumber())
      Shown |= Side->DerivedFrom;
  auto HasArgument = [](const Value &Side) {
    return (Side.DerivedFrom & region::Public) && !Side.mayBeForged();
  };
  auto IsAddress = [](const Form &Each) { return Each.Plus && !Each.Minus; };
  if (Cond > Condition::NotEqual && !HasArgument(Left) && !HasArgument(Right) &&
      !(all_of(Left.Forms, IsAddress) && all_of(Right.Forms, IsAddress)))
    Shown |= Left.provenance() | Right.provenance();
  return Shown;
}

/// The regions whose addresses do not cancel in a comparison.
static RegionSet distancesShownBy(const Value &Left, const Value &Right) {
  auto IsNullTest = [](const Value &Pointer, const Value &Null) {
    return Null.constant() == 0U && all_of(Pointer.Forms, [](const Form &Each) {
             return !Each.Minus && isUInt<32>(Each.Offset.span());
           });
  };
  RegionSet Shown = Left.DerivedFrom | Right.DerivedFrom;
  if (IsNullTest(Left, Right) || IsNullTest(Right, Left))
    return Shown;
  for (const Form &A : Left.Forms)
    for (const Form &B : Right.Forms) {
      // An offset with no bound reaches the whole stack in any case.
      const bool IsInStack = (A.Plus & region::Stacks) &&
                             (B.Plus & region::Stacks) && !A.Minus && !B.Minus;
      if (IsInStack || A.hasBasesOf(B))
        continue;
      Shown |= (A.Plus ^ B.Plus) | (A.Minus ^ B.Minus);
      if ((A.Globals | B.Globals) & MayReadSecrets)
        Shown |= setOf(region::SecretMark);
    }
  return Shown;
}

/// A test shows one bit.
static void expose(Choice &Outcomes, RegionSet Addresses,
                   RegionSet Distances = 0) {
  for (std::optional<PathKnowledge> *Path :
       {&Outcomes.IfTrue, &Outcomes.IfFalse})
    if (*Path) {
      (*Path)->Exposed.show(Addresses, 0);
      (*Path)->Exposed.showDistance(Addresses | Distances, 1);
    }
}

static void recordBranches(Machine &M, Choice &Outcomes, Relation Holds) {
  for (std::optional<PathKnowledge> *Path :
       {&Outcomes.IfTrue, &Outcomes.IfFalse}) {
    if (*Path)
      (*Path)->Path = M.Past.branch((*Path)->Path, Holds);
    Holds.Cond = opposite(Holds.Cond);
  }
}

static void compare(Machine &M, const State &Now, Cells A, Cells B,
                    Condition Cond, Choice &Outcomes) {
  Value Left = M.Values.read(A, Now.Known), Right = M.Values.read(B, Now.Known);
  if (!Left.isNumber() || !Right.isNumber()) {
    Left = M.Layout.withAddresses(Left);
    Right = M.Layout.withAddresses(Right);
  }
  // The low byte of a pointer tells nothing of where its page is.
  if (A.size() > 1 || !M.Values.pointerBehind(A, Now.Known) || !constantIn(B))
    expose(Outcomes, addressesShownBy(Left, Right, Cond),
           distancesShownBy(Left, Right));

  constexpr uint64_t FewValues = 128;
  Outcomes.IsNarrow = Left.Forms[0].hasBasesOf(Right.Forms[0]);
  for (const Value *Side : {&Left, &Right}) {
    const Interval &Range = Side->Forms[0].Offset;
    Outcomes.IsNarrow &= Range.steps() <= FewValues;
    // Beside a constant, a range is the counter and not its limit.
    const Interval &Other = (Side == &Left ? Right : Left).Forms[0].Offset;
    if (Range.span() < Interval::maskOf(Range.size()) / 4 &&
        (Range.isExact() || !Other.isExact()))
      for (const uint64_t End :
           {Range.signedFirst(), SignExtend64(Range.last(), 8 * Range.size())})
        Outcomes.Limits.push_back(
            {End, (Side == &Left ? B : A).front().node()});
  }

  auto Learn = [&](std::optional<PathKnowledge> &Path, Condition Holding) {
    Value NarrowLeft = Left, NarrowRight = Right;
    if (!Path || !narrowValues(NarrowLeft, NarrowRight, Holding)) {
      Path.reset();
      return;
    }
    if (!(NarrowLeft == Left))
      M.Values.learn(A, NarrowLeft, Path->Known);
    if (!(NarrowRight == Right))
      M.Values.learn(B, NarrowRight, Path->Known);
  };
  Learn(Outcomes.IfTrue, Cond);
  Learn(Outcomes.IfFalse, opposite(Cond));

  if (Left.Forms[0].hasBasesOf(Right.Forms[0])) {
    const Interval Gap = Left.Forms[0].Offset + -Right.Forms[0].Offset;
    Outcomes.Gap = Outcomes.isOpen() ? Gap.span() : Gap.signedFirst();
  }
}

/// Arm compares with a large constant by shifting both right. Gives the
/// comparison that this stands for.
static std::optional<Relation> beforeShift(const Machine &M, Relation Tested) {
  const unsigned Size = Tested.A.size();
  const Definition *Shift = M.Past.madeBy(Op::ShiftRight, Tested.A);
  if (!Shift || Shift->A.size() != Size || runLength(Tested.A) != Size ||
      Tested.Cond < Condition::Below || Tested.Cond > Condition::Above)
    return std::nullopt;
  const std::optional<uint64_t> Count = constantIn(Shift->B),
                                Number = constantIn(Tested.B);
  if (!Count || !Number || *Count >= 8 * Size ||
      *Number > Interval::maskOf(Size) >> *Count)
    return std::nullopt;
  const uint64_t Rest = Tested.Cond >= Condition::BelowOrEqual
                            ? maskTrailingOnes<uint64_t>(*Count)
                            : 0;
  return Relation{Shift->A, Word::constant(*Number << *Count | Rest, Size),
                  false, Tested.Cond};
}

/// The one comparison that set all of the flags in Used.
static const Definition *comparisonBehind(const Machine &M, Cells Flags,
                                          unsigned Used) {
  const Cell First = Flags[countr_zero(Used)];
  const Definition *Of = M.Past.definitionOf(First.node());
  if (!Of || Of->Is != Definition::Kind::Effect ||
      (Of->Does != Op::FlagsOfSub && Of->Does != Op::FlagsOfAdd))
    return nullptr;
  // A logical operation compares with zero, and then clears V and C itself.
  const bool WithZero = Of->Does == Op::FlagsOfSub && constantIn(Of->B) == 0U;
  for (auto [I, Flag] : enumerate(Flags)) {
    const unsigned Bit = 1U << I;
    const bool AsIfCompared =
        WithZero && (Bit & (V | C)) &&
        Flag == Cell::constant(Bit == C && !M.Convention.CarryIsBorrow);
    if ((Used & Bit) && Flag != Cell(First.node(), I, First.isSecret()) &&
        !AsIfCompared)
      return nullptr;
  }
  return Of;
}

/// Adding a constant is subtracting its negative, but for x86's carry.
static std::optional<Relation>
asSubtraction(const Definition &Of, Condition Cond, const Abi &Convention) {
  if (Of.Does == Op::FlagsOfSub)
    return Relation{Of.A, Of.B, false, Cond};
  const unsigned Size = Of.B.size(), Used = flagsUsedBy(Cond);
  const uint64_t Number = constantIn(Of.B).value_or(0);
  const bool IsInverted = Convention.CarryIsBorrow && (Used & C);
  if (!(Number << (65 - 8 * Size)) || (IsInverted && Used != C))
    return std::nullopt;
  return Relation{Of.A, Word::constant(-Number, Size), false,
                  IsInverted ? opposite(Cond) : Cond};
}

/// The low halves decide where the high halves are equal, as they are if the
/// word that is at least as large has a high half of zero.
static void compareDoubleWords(Machine &M, const State &Now, Cells A, Cells B,
                               Condition Cond, Choice &Outcomes) {
  const unsigned Half = A.size() / 2;
  const Cells LowA = A.take_front(Half), LowB = B.take_front(Half);
  Choice ByLow = Outcomes;
  compare(M, Now, LowA, LowB, Cond, ByLow);
  recordBranches(M, ByLow, {LowA, LowB, false, Cond});

  for (const bool Holds : {true, false}) {
    const Cells Larger = (Cond == Condition::Below) == Holds ? B : A;
    if (M.Values.read(Larger.drop_front(Half), Now.Known).constant() == 0U)
      (Holds ? Outcomes.IfTrue : Outcomes.IfFalse) =
          Holds ? ByLow.IfTrue : ByLow.IfFalse;
  }
  Outcomes.Limits = ByLow.Limits;
  expose(Outcomes, (M.Values.taintOf(A) | M.Values.taintOf(B)).Provenance);
}

Choice testFlags(Machine &M, const State &Now, Condition Cond) {
  const Cells Flags = Now[M.Convention.Flags];
  const unsigned Used = flagsUsedBy(Cond);
  Taint From;
  unsigned Fixed = 0, Set = 0;
  for (auto [I, Flag] : enumerate(Flags)) {
    if (Used >> I & 1)
      M.Values.gather(Flag, From);
    Fixed |= Flag.isConstant() << I;
    Set |= (Flag.isConstant() && Flag.byte()) << I;
  }

  uint16_t Possible[2] = {};
  for (unsigned Each = 0; Each < 16; ++Each)
    if ((Now.PossibleFlags >> Each & 1) && (Each & Fixed) == Set)
      Possible[holds(Cond, Each, M.Convention)] |= 1 << Each;
  Choice Outcomes;
  Outcomes.Secret = From.Secret;
  if (Possible[true])
    Outcomes.IfTrue = {Now.Known, Possible[true], Now.Exposed, Now.Path};
  if (Possible[false])
    Outcomes.IfFalse = {Now.Known, Possible[false], Now.Exposed, Now.Path};
  if (!(Used & ~Fixed)) {
    Outcomes.Limits.push_back({uint64_t(Now.LastBound), 0, Now.LastCount});
    Outcomes.Gap = uint64_t(Now.LastCount) - Now.LastBound;
  }
  if (!Outcomes.isOpen())
    return Outcomes;

  if (const Definition *Long = M.Past.definitionOf(Flags.back().node());
      Used == C && Long && Long->Is == Definition::Kind::Effect &&
      Long->Does == Op::CarryOfSub) {
    // Recording a branch may move the definition.
    const Definition Compared = *Long;
    compareDoubleWords(M, Now, Compared.A, Compared.B, Cond, Outcomes);
    return Outcomes;
  }
  const Definition *Of = comparisonBehind(M, Flags, Used);
  const std::optional<Relation> Tested =
      Of ? asSubtraction(*Of, Cond, M.Convention) : std::nullopt;
  if (Tested && !From.Secret) {
    compare(M, Now, Tested->A, Tested->B, Tested->Cond, Outcomes);
    if (const std::optional<Relation> Whole = beforeShift(M, *Tested))
      compare(M, Now, Whole->A, Whole->B, Whole->Cond, Outcomes);
  } else {
    expose(Outcomes, From.Provenance);
  }
  if (Tested)
    recordBranches(M, Outcomes, *Tested);
  else if (Of && Used == Z)
    recordBranches(M, Outcomes, {Of->A, Of->B, true, Cond});
  return Outcomes;
}

Choice testNotZero(Machine &M, const State &Now, Cells Bytes) {
  Choice Outcomes;
  Outcomes.IfTrue = Outcomes.IfFalse = PathKnowledge(Now);
  Outcomes.Secret = M.Values.taintOf(Bytes).Secret;
  const Word Zero = Word::constant(0, Bytes.size());
  if (!Outcomes.Secret)
    compare(M, Now, Bytes, Zero, Condition::NotEqual, Outcomes);
  if (!constantIn(Bytes))
    recordBranches(M, Outcomes, {Bytes, Zero, false, Condition::NotEqual});
  return Outcomes;
}

static bool isAtLeastOnPath(const Machine &M, PointId At, Cells A, Cells B) {
  constexpr unsigned MaxBranches = 16;
  if (identical(A, B))
    return true;
  for (unsigned Left = MaxBranches;
       Left && M.Past[At].Is == Point::Kind::Branch;
       --Left, At = M.Past[At].Previous) {
    const Relation &Holds = M.Past.relationAt(At);
    if (Holds.IsAddition)
      continue;
    if (identical(Holds.A, A) && identical(Holds.B, B) &&
        (Holds.Cond == Condition::Above ||
         Holds.Cond == Condition::AboveOrEqual))
      return true;
    if (identical(Holds.A, B) && identical(Holds.B, A) &&
        (Holds.Cond == Condition::Below ||
         Holds.Cond == Condition::BelowOrEqual))
      return true;
  }
  return false;
}

bool isKnownAtLeast(const Machine &M, const State &Now, Cells A, Cells B) {
  if (isAtLeastOnPath(M, Now.Path, A, B))
    return true;
  const Definition *Either = M.Past.definitionOf(B.front().node());
  if (!Either || Either->Is != Definition::Kind::Phi || B.front().index() ||
      runLength(B) != B.size())
    return false;
  const Point &Join = M.Past[Either->At];
  return Join.Is == Point::Kind::Join &&
         isAtLeastOnPath(M, Join.Previous, A,
                         Cells(Either->A).take_front(B.size())) &&
         isAtLeastOnPath(M, Join.Other, A,
                         Cells(Either->B).take_front(B.size()));
}

} // namespace onsoc::verifier
