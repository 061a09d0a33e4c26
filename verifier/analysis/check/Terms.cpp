//===- Terms.cpp - Machine words, as linear terms -------------------------===//

#include "verifier/analysis/check/Terms.h"
#include "llvm/Support/MathExtras.h"

using namespace llvm;

namespace onsoc::verifier {

/// A longer term is given a variable of its own.
static constexpr size_t MaxTerms = 12;

static Wide power(unsigned Bits) { return Wide(1) << Bits; }

Linear Terms::add(Variable Fresh) {
  Variables.push_back(std::move(Fresh));
  return Linear::variable(Variables.size() - 1);
}

Linear Terms::reduce(Linear Term, unsigned Size) {
  auto Reduce = [&](Wide &Number) {
    Number = SignExtend64(uint64_t(Number), 8 * Size);
  };
  Reduce(Term.Constant);
  for (Linear::Term &Each : Term.Terms)
    Reduce(Each.second);
  erase_if(Term.Terms, [](const Linear::Term &Each) { return !Each.second; });
  return Term;
}

std::pair<Wide, Wide> Terms::boundsOf(const Linear &Term) const {
  constexpr Wide Unbounded = Variable::Unbounded;
  Wide Low = Term.Constant, High = Term.Constant;
  for (const auto &[Id, Coefficient] : Term.Terms) {
    const Variable &Of = Variables[Id];
    Wide A = 0, B = 0;
    if (Of.Low == -Unbounded || Of.High == Unbounded ||
        __builtin_mul_overflow(Coefficient, Of.Low, &A) ||
        __builtin_mul_overflow(Coefficient, Of.High, &B) ||
        std::max(A, B) >= Unbounded / 64 || std::min(A, B) <= -Unbounded / 64)
      return {-Unbounded, Unbounded};
    Low += std::min(A, B);
    High += std::max(A, B);
  }
  return {Low, High};
}

Linear Terms::quotient(const Linear &Dividend, Wide Divisor) {
  Linear Whole(floorDivide(Dividend.Constant, Divisor));
  Linear Rest(Dividend.Constant - Whole.Constant * Divisor);
  for (const auto &[Id, Coefficient] : Dividend.Terms)
    if (Coefficient % Divisor)
      Rest.Terms.emplace_back(Id, Coefficient);
    else
      Whole.Terms.emplace_back(Id, Coefficient / Divisor);

  Variable Part{Variable::Kind::Quotient};
  if (const auto [Low, High] = boundsOf(Rest); High != Variable::Unbounded) {
    Part.Low = floorDivide(Low, Divisor);
    Part.High = floorDivide(High, Divisor);
    if (Part.Low == Part.High)
      return Whole + Part.Low;
  }
  auto [Known, IsNew] = Quotients.try_emplace({Rest, Divisor});
  if (IsNew) {
    for (const Linear::Term &Each : Rest.Terms)
      Part.Age = std::max(Part.Age, Variables[Each.first].Age);
    Part.A = Rest;
    Part.Divisor = Divisor;
    Known->second = add(std::move(Part));
  }
  return Whole + Known->second;
}

Linear Terms::field(const Linear &Term, unsigned Low, unsigned High) {
  return quotient(Term, power(Low)) -
         quotient(Term, power(High)) * power(High - Low);
}

Linear Terms::asUnsigned(const Linear &Term, unsigned Size) {
  return field(Term, 0, 8 * Size);
}

Linear Terms::asSigned(const Linear &Term, unsigned Size) {
  const Wide Half = power(8 * Size - 1);
  return asUnsigned(Term + Half, Size) - Half;
}

Value Terms::valueOf(NodeId Id) const {
  CellBuffer Whole;
  for (unsigned I = 0; I < Shared.Values[Id].Size; ++I)
    Whole.emplace_back(Id, I, /*Secret=*/false);
  return Shared.Values.read(Whole, {});
}

/// An index is signed, and anything narrower unsigned.
Linear Terms::freeIn(const Interval &Range, NodeId Id) {
  const Bounds Members =
      Range.size() == Shared.WordSize ? Range.asSigned() : Range.asUnsigned();
  if (Range.isExact())
    return Members.Low;
  const Wide Stride = Members.Stride;
  const Wide First = floorDivide(Members.Low, Stride);
  Variable Steps{Variable::Kind::Free, Id, First,
                 First + (Members.High - Members.Low) / Stride};
  Steps.Node = Id;
  return add(Steps) * Stride + (Members.Low - First * Stride);
}

/// The address of a region that stays where it is throughout an analysis.
std::optional<Linear> Terms::baseOf(const Form &Pointer) {
  const RegionSet Base = Pointer.Plus & ~region::Marks;
  if (Pointer.Minus || !has_single_bit(Base) ||
      !(Base & (region::Declared | setOf(region::Image))))
    return std::nullopt;
  auto [Known, IsNew] = Bases.try_emplace({Base, Pointer.Unit});
  if (IsNew)
    Known->second =
        add({Variable::Kind::Free, 0, 0, power(8 * Shared.WordSize) - 1});
  return Known->second;
}

std::optional<Linear> Terms::ofEffect(const Definition &Made, unsigned Size) {
  const unsigned Bits = 8 * Size;
  if (Made.Does == Op::Copy)
    return of(Made.A);
  if (Made.Does == Op::SignExtend)
    return asSigned(of(Made.A), Made.A.size());
  if (Made.Does == Op::Add || (Made.Does == Op::Or && Made.Detail))
    return of(Made.A) + of(Made.B);
  if (Made.Does == Op::Sub)
    return of(Made.A) - of(Made.B);
  if (Made.Does < Op::Mul || Made.Does > Op::ShiftRightSigned ||
      !constantIn(Made.B))
    return std::nullopt;

  const uint64_t Number = *constantIn(Made.B), Ones = Interval::maskOf(Size);
  const Linear A = of(Made.A);
  auto Masked = [&](uint64_t Mask) -> std::optional<Linear> {
    if (!isShiftedMask_64(Mask))
      return std::nullopt;
    const unsigned Low = countr_zero(Mask);
    return field(A, Low, bit_width(Mask)) * power(Low);
  };
  switch (Made.Does) {
  case Op::Mul:
    return A * SignExtend64(Number, Bits);
  case Op::And:
    if (const std::optional<Linear> Cleared = Masked(Number ^ Ones);
        Cleared && !isShiftedMask_64(Number))
      return A - *Cleared;
    return Masked(Number);
  case Op::Or:
    if (const std::optional<Linear> Set = Masked(Number))
      return A - *Set + Wide(Number);
    return std::nullopt;
  case Op::Xor:
    if (const std::optional<Linear> Flipped = Masked(Number))
      return A - *Flipped * 2 + Wide(Number);
    return std::nullopt;
  default:
    break;
  }
  if (Number >= Bits)
    return std::nullopt;
  if (Made.Does == Op::ShiftLeft)
    return A.combine(power(Number), {}, 0);
  if (Made.Does == Op::ShiftRight)
    return field(A, Number, Bits);
  return quotient(asSigned(A, Size), power(Number));
}

std::optional<Linear> Terms::ofDefinition(NodeId Id, const Definition &Made) {
  if (Made.Is == Definition::Kind::Effect)
    return ofEffect(Made, Shared.Values[Id].Size);
  if (Made.Is == Definition::Kind::Result)
    return inCaller(of(Made.A), Made.At);

  Variable Phi{Variable::Kind::LoopPhi, Id};
  Phi.At = Made.At;
  Phi.Node = Id;
  if (Shared.Past[Made.At].Is == Point::Kind::Loop)
    return add(Phi);
  Phi.Is = Variable::Kind::JoinPhi;
  Phi.A = of(Made.A);
  Phi.B = of(Made.B);
  if (Phi.A == Phi.B)
    return Phi.A;
  Phi.Low = std::min(boundsOf(Phi.A).first, boundsOf(Phi.B).first);
  Phi.High = std::max(boundsOf(Phi.A).second, boundsOf(Phi.B).second);
  // The conditions of its two sides may have narrowed it.
  const Value Is = valueOf(Id);
  if (const Wide Half = power(8 * Is.size() - 1);
      Is.isNumber() && -Half <= Phi.Low && Phi.High < Half) {
    Phi.Low = std::max(Phi.Low, Is.range().asSigned().Low);
    Phi.High = std::min(Phi.High, Is.range().asSigned().High);
  }
  return add(std::move(Phi));
}

Linear Terms::ofNode(NodeId Id) {
  if (auto Known = NodeTerms.find({Id, 0}); Known != NodeTerms.end())
    return Known->second;
  const Value Is = valueOf(Id);
  const Form *Only = Is.only();
  const std::optional<Linear> Base = Only ? baseOf(*Only) : std::nullopt;
  const Definition *Made = Shared.Past.definitionOf(Id);

  std::optional<Linear> Term;
  if (Made && !Shared.Values[Id].Source && !(Base && Only->Offset.isExact()))
    Term = ofDefinition(Id, *Made);
  if (!Term || Term->Terms.size() > MaxTerms)
    Term = Base ? *Base + freeIn(Only->Offset, Id) : freeIn(Is.range(), Id);
  return NodeTerms[{Id, 0}] = reduce(*Term, Is.size());
}

/// The unsigned value of some bytes of a node, within one word of it.
Linear Terms::ofPart(Cell First, unsigned Size) {
  const NodeId Id = First.node();
  if (!First.hasNode())
    return freeIn(Interval::any(Size), UINT32_MAX);
  unsigned Index = First.index();
  Linear Whole;
  if (Shared.Values[Id].Size) {
    Whole = ofNode(Id);
  } else {
    const std::pair Key(Id, Index / Shared.WordSize);
    if (!NodeTerms.contains(Key))
      NodeTerms[Key] = freeIn(Interval::any(Shared.WordSize), Id);
    Whole = NodeTerms[Key];
    Index %= Shared.WordSize;
  }
  return field(Whole, 8 * Index, 8 * (Index + Size));
}

Linear Terms::of(Cells Word) {
  Linear Sum;
  for (unsigned At = 0, Size = 0; At < Word.size(); At += Size) {
    const Cell First = Word[At];
    Size = runLength(Word.drop_front(At));
    if (!Shared.Values[First.node()].Size)
      Size = std::min(Size, Shared.WordSize - First.index() % Shared.WordSize);
    const Linear Part =
        First.isConstant() ? Linear(First.byte()) : ofPart(First, Size);
    Sum = reduce(Sum + reduce(Part, Word.size()) * power(8 * At), Word.size());
  }
  return Sum;
}

SmallVector<Constraint, 1> Terms::of(const Relation &Holds) {
  const unsigned Size = Holds.A.size();
  const Linear A = of(Holds.A), B = of(Holds.B);
  const Linear Result = reduce(Holds.IsAddition ? A + B : A - B, Size);
  auto Order = [&](bool IsSigned) {
    return IsSigned ? std::pair(asSigned(A, Size), asSigned(B, Size))
                    : std::pair(asUnsigned(A, Size), asUnsigned(B, Size));
  };
  const bool IsSigned = Holds.Cond >= Condition::Less;
  switch (Holds.Cond) {
  case Condition::Equal:
    return {equal(asUnsigned(Result, Size), 0)};
  case Condition::NotEqual:
    return {below(0, asUnsigned(Result, Size))};
  case Condition::Below:
  case Condition::Less:
    return {below(Order(IsSigned).first, Order(IsSigned).second)};
  case Condition::AboveOrEqual:
  case Condition::GreaterOrEqual:
    return {atMost(Order(IsSigned).second, Order(IsSigned).first)};
  case Condition::BelowOrEqual:
  case Condition::LessOrEqual:
    return {atMost(Order(IsSigned).first, Order(IsSigned).second)};
  case Condition::Above:
  case Condition::Greater:
    return {below(Order(IsSigned).second, Order(IsSigned).first)};
  case Condition::Negative:
    return {below(asSigned(Result, Size), 0)};
  case Condition::NotNegative:
    return {atMost(0, asSigned(Result, Size))};
  default:
    return {};
  }
}

SmallVector<Constraint> Terms::rangeOf(Cells Phi) {
  const Value Is = Shared.Values.read(Phi, {});
  const Form *Only = Is.only();
  const std::optional<Linear> Base = Only ? baseOf(*Only) : std::nullopt;
  const Interval Range = Base ? Only->Offset : Is.range();
  const Linear Above =
      reduce(of(Phi) - Base.value_or(0) - Wide(Range.first()), Phi.size());
  SmallVector<Constraint> Found;
  if (Range.span() < Interval::maskOf(Phi.size()) - Range.stride())
    Found.push_back(atMost(asUnsigned(Above, Phi.size()), Wide(Range.span())));
  if (Range.stride() && Range.stride() % 2 == 0)
    Found.push_back(equal(field(Above, 0, countr_zero(Range.stride())), 0));
  return Found;
}

std::optional<Linear> Terms::substitute(const Linear &Term, NodeId FirstNode,
                                        Substitution Replace) {
  std::optional<Linear> Sum = Term.Constant;
  for (const auto &[Id, Coefficient] : Term.Terms) {
    const Variable &Old = Variables[Id];
    std::optional<Linear> New = Linear::variable(Id);
    if (Old.Age >= FirstNode && Old.Is != Variable::Kind::Quotient) {
      New = Replace(Id);
    } else if (Old.Age >= FirstNode) {
      New = substitute(Old.A, FirstNode, Replace);
      if (New)
        New = quotient(*New, Old.Divisor);
    }
    Sum = New ? Sum->combine(1, *New, Coefficient) : std::nullopt;
    if (!Sum)
      return std::nullopt;
  }
  auto IsHuge = [](Wide Number) {
    return Number > power(100) || Number < -power(100);
  };
  if (IsHuge(Sum->Constant) || any_of(make_second_range(Sum->Terms), IsHuge))
    return std::nullopt;
  return Sum;
}

std::optional<Linear> Terms::inCaller(const Linear &Term, PointId Call) {
  const auto &Arguments = Shared.Past.callAt(Call).Arguments;
  // Only the addresses of regions are older than every node.
  return substitute(Term, 1, [&](VariableId Id) -> std::optional<Linear> {
    const NodeId Parameter = Variables[Id].Node;
    const auto Given = Arguments.find(Parameter);
    if (Given == Arguments.end())
      return std::nullopt;
    // The parameter is a base, plus a stride times this variable.
    const Linear Own = ofNode(Parameter);
    const Wide Stride = Own.coefficientOf(Id);
    Linear Argument = of(Given->second);
    if (Given->second.size() < Shared.WordSize)
      Argument = asUnsigned(Argument, Given->second.size());
    if (Stride <= 0)
      return std::nullopt;
    return quotient(Argument - (Own - Linear::variable(Id) * Stride), Stride);
  });
}

} // namespace onsoc::verifier
