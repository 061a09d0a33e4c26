//===- Value.cpp - What a word may be -------------------------------------===//

#include "verifier/analysis/domain/Value.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/MathExtras.h"

using namespace llvm;

namespace onsoc::verifier {

/// How many forms a join keeps apart.
static constexpr unsigned MaxJoinedForms = 8;
/// And if all are exact addresses, as an ifunc's candidates are.
static constexpr unsigned MaxJoinedAddresses = 32;

static bool isSmall(const Interval &Range) {
  const Wide Limit = Wide(1) << (5 * Range.size());
  const Bounds Signed = Range.asSigned();
  return -Limit <= Signed.Low && Signed.High <= Limit;
}

Interval Value::range() const {
  if (!isNumber())
    return Interval::any(size());
  Interval Range = Forms.front().Offset;
  for (const Form &Each : drop_begin(Forms))
    Range = Range.join(Each.Offset);
  return Range;
}

RegionSet Value::provenance() const {
  RegionSet Result = DerivedFrom;
  for (const Form &Each : Forms) {
    Result |= Each.Plus | Each.Minus;
    if (Each.Minus)
      Result |= setOf(region::Subtracted);
    if (Each.Globals & MayBeLabel)
      Result |= setOf(region::Caller);
    if (Each.Globals & MayReadSecrets)
      Result |= setOf(region::SecretMark);
  }
  return Result;
}

bool Value::isSmall() const { return verifier::isSmall(range()); }

bool Value::mayBeForged() const {
  // A pointer that may be null is tested before it is followed.
  auto IsInteger = [](const Form &Each) {
    return Each.isNumber() && Each.Offset.asUnsigned().High != 0;
  };
  return (DerivedFrom & setOf(region::Forged)) ||
         (!(DerivedFrom & region::Public) && any_of(Forms, IsInteger));
}

/// A word that is only sometimes based on an argument must not pass for one
/// that always is.
static RegionSet joinedProvenance(const Value &A, const Value &B) {
  const RegionSet Both = A.DerivedFrom | B.DerivedFrom;
  return (Both & region::Public) && (A.mayBeForged() || B.mayBeForged())
             ? Both | setOf(region::Forged)
             : Both;
}

static bool covers(const Form &Wider, const Form &Narrower) {
  return Wider.hasBasesOf(Narrower) && Wider.Offset.contains(Narrower.Offset) &&
         Wider.AlignedTo <= Narrower.AlignedTo &&
         !(Narrower.Globals & ~Wider.Globals);
}

static bool covers(ArrayRef<Form> Forms, const Form &Narrower) {
  return any_of(Forms,
                [&](const Form &Each) { return covers(Each, Narrower); });
}

bool Value::covers(const Value &Other) const {
  return joinedProvenance(*this, Other) == DerivedFrom &&
         all_of(Other.Forms, [&](const Form &Each) {
           return verifier::covers(Forms, Each);
         });
}

static void absorb(Form &Into, const Form &Other) {
  Into.Offset = Into.Offset.join(Other.Offset);
  Into.Anchor = std::min(Into.Anchor, Other.Anchor);
  Into.Descends |= Other.Descends;
  Into.AlignedTo = std::min(Into.AlignedTo, Other.AlignedTo);
  Into.Globals |= Other.Globals;
}

static Form *withBasesOf(MutableArrayRef<Form> Forms, const Form &Other) {
  Form *Found =
      find_if(Forms, [&](const Form &Each) { return Each.hasBasesOf(Other); });
  return Found == Forms.end() ? nullptr : Found;
}

void Value::merge() {
  SmallVector<Form, 1> Merged;
  for (const Form &Each : Forms)
    if (Form *Like = withBasesOf(Merged, Each))
      absorb(*Like, Each);
    else
      Merged.push_back(Each);
  if (Merged.size() > MaxJoinedForms)
    *this = any(size(), provenance());
  else
    Forms = std::move(Merged);
}

void Value::join(const Value &Other) {
  DerivedFrom = joinedProvenance(*this, Other);
  for (const Form &Each : Other.Forms) {
    Form *Like = withBasesOf(Forms, Each);
    if (Like && !Each.isExactlyIn(region::Image))
      absorb(*Like, Each);
    else if (!verifier::covers(Forms, Each))
      Forms.push_back(Each);
  }
  if (Forms.size() > MaxJoinedForms &&
      (Forms.size() > MaxJoinedAddresses ||
       !all_of(Forms, [](const Form &Each) {
         return Each.isExactlyIn(region::Image);
       })))
    merge();
}

/// Grown contains Old, and more.
static Interval leap(const Interval &Old, const Interval &Grown,
                     ArrayRef<uint64_t> Limits) {
  const uint64_t Mask = Interval::maskOf(Old.size());
  const bool Upwards = Grown.first() == Old.first();
  uint64_t Nearest = Mask;
  bool IsJustPast = false;
  if (Upwards || Grown.last() == Old.last())
    for (const uint64_t Limit : Limits) {
      const uint64_t Distance =
          (Upwards ? Limit - Grown.last() : Grown.first() - Limit) & Mask;
      // A counter usually stops one step short of what it is compared with.
      if (Distance <= Mask / 2)
        Nearest = std::min(Nearest, Distance ? Distance - 1 : 0);
      IsJustPast |= Mask - Distance < Grown.stride();
    }
  // One that is compared before it is stepped goes one step further.
  if (Nearest == Mask && IsJustPast)
    return Grown;
  return Upwards ? Grown.extendUp(Nearest) : Grown.extendDown(Nearest);
}

void Value::widen(const Value &Other, ArrayRef<uint64_t> Limits) {
  DerivedFrom = joinedProvenance(*this, Other);
  merge();
  for (const Form &Each : Other.Forms) {
    if (verifier::covers(Forms, Each))
      continue;
    Form *Like = withBasesOf(Forms, Each);
    if (!Like) {
      Forms.push_back(Each);
      continue;
    }
    const Interval Old = Like->Offset;
    Like->Descends |= Each.Anchor < Like->Anchor;
    absorb(*Like, Each);
    if (!(Like->Offset == Old))
      Like->Offset = leap(Old, Like->Offset, Limits);
  }
  merge();
}

template <typename Function>
static Value mapNumbers(const Value &Numbers, Function Apply) {
  Value Result = Numbers;
  for (Form &Each : Result.Forms)
    Each.Offset = Apply(Each.Offset);
  return Result;
}

Value Value::bytes(unsigned First, unsigned Size) const {
  if (First == 0 && Size == size())
    return *this;
  if (!isNumber())
    return any(Size, provenance());
  const Interval Bits = Interval::exactly(8 * First, 8);
  return mapNumbers(*this, [&](const Interval &Range) {
    return (First ? Range.shiftRight(Bits, /*Signed=*/false) : Range)
        .truncate(Size);
  });
}

Value Value::extend(unsigned Size, bool Signed) const {
  if (Signed && all_of(Forms, [](const Form &Each) {
        return Each.isExactlyIn(region::Distance);
      }))
    return mapNumbers(
        *this, [&](const Interval &Range) { return Range.signExtend(Size); });
  return mapNumbers(isNumber() ? *this : any(size(), provenance()),
                    [&](const Interval &Range) {
                      return Signed ? Range.signExtend(Size)
                                    : Range.zeroExtend(Size);
                    });
}

/// What a form adds to the anchor of a sum.
static int64_t anchorOf(const Form &Part) {
  if (!Part.isNumber())
    return Part.Anchor;
  if (Part.Offset.isExact())
    return Part.Offset.signedFirst();
  // A wide index is more likely to start at zero than at its lowest value.
  return Part.Offset.span() < (1 << 16) ? Part.Offset.signedFirst() : 0;
}

static uint16_t alignmentOf(const Form &Part) {
  if (!Part.isNumber())
    return Part.AlignedTo;
  return MinAlign(Part.Offset.first() | Part.Offset.stride(), 1 << 15);
}

/// Fails if it would count one region's address twice, or if the result depends
/// on where the linker puts two units.
static std::optional<Form> add(const Form &A, const Form &B) {
  constexpr RegionSet Image = setOf(region::Image);
  if (A.Plus == setOf(region::Distance) && B.Plus == Image && !A.Minus &&
      !B.Minus) {
    Form Target(region::Image, A.Offset + B.Offset);
    Target.Unit = A.Unit;
    return Target;
  }
  if (B.Plus == setOf(region::Distance) && A.Plus == Image && !A.Minus &&
      !B.Minus)
    return add(B, A);
  const RegionSet Cancelled = (A.Plus & B.Minus) | (A.Minus & B.Plus);
  if ((A.Plus & B.Plus) || (A.Minus & B.Minus) ||
      (Cancelled & setOf(region::Distance)) ||
      ((Cancelled & Image) && A.Unit != B.Unit))
    return std::nullopt;
  Form Sum(A.Offset + B.Offset);
  Sum.Plus = (A.Plus | B.Plus) & ~Cancelled;
  Sum.Minus = (A.Minus | B.Minus) & ~Cancelled;
  if (Sum.isNumber())
    return Sum;
  Sum.Anchor = Sum.Offset.isExact()
                   ? Sum.Offset.signedFirst()
                   : int64_t(uint64_t(anchorOf(A)) + anchorOf(B));
  Sum.Descends = A.Descends || B.Descends;
  Sum.AlignedTo = std::min(alignmentOf(A), alignmentOf(B));
  if (!(Cancelled & Image))
    Sum.Unit = std::max(A.Unit, B.Unit);
  if (!(Cancelled & setOf(region::OutputMark)))
    Sum.Output = std::max(A.Output, B.Output);
  if (Sum.Plus & Image)
    Sum.Globals = A.Globals | B.Globals;
  return Sum;
}

RegionSet lostAsIndex(const Value &Index, const Value &Base) {
  if (!Index.DerivedFrom || !Index.isSmall() || Base.isSmall() ||
      Base.constant())
    return 0;
  // It may be the distance between two pointers, cut to 32 bits.
  const bool MayBeDistance = Index.range().steps() >= UINT32_MAX &&
                             (Index.DerivedFrom & region::Tracked) &&
                             !(Index.DerivedFrom & setOf(region::Foreign));
  return MayBeDistance ? 0 : Index.DerivedFrom;
}

static RegionSet provenanceOfSum(const Value &A, const Value &B) {
  const RegionSet Both = (A.DerivedFrom & ~lostAsIndex(A, B)) |
                         (B.DerivedFrom & ~lostAsIndex(B, A));
  auto IsBase = [](const Value &Part) {
    return !Part.isSmall() && !Part.mayBeForged();
  };
  if (!(Both & ~region::Tracked))
    return Both;
  // An integer argument may be the index, if the other part may be an address.
  auto Outranks = [&](const Value &Part, const Value &Other) {
    return IsBase(Part) &&
           (!Part.isNumber() || Other.isSmall() || !Other.mayBeForged() ||
            (Part.DerivedFrom & region::Public & ~region::Integers));
  };
  return Outranks(A, B) || Outranks(B, A) ? Both & ~setOf(region::Forged)
                                          : Both | setOf(region::Forged);
}

static Value add(const Value &A, const Value &B) {
  if (A.Forms.size() > 1 && B.Forms.size() > 1 &&
      A.Forms.size() * B.Forms.size() > MaxJoinedForms * MaxJoinedForms) {
    Value FewerA = A, FewerB = B;
    FewerA.merge();
    FewerB.merge();
    return add(FewerA, FewerB);
  }
  Value Sum = Value::any(A.size(), provenanceOfSum(A, B));
  Sum.Forms.clear();
  for (const Form &Left : A.Forms)
    for (const Form &Right : B.Forms) {
      std::optional<Form> Both = add(Left, Right);
      if (!Both)
        return Value::any(A.size(), A.provenance() | B.provenance());
      Sum.Forms.push_back(*Both);
    }
  if (A.Forms.size() > 1 && B.Forms.size() > 1)
    Sum.merge();
  return Sum;
}

static RegionSet maybeSubtracted(RegionSet From) {
  return From & region::Tracked ? From | setOf(region::Subtracted) : From;
}

static Value negate(Value Operand) {
  Operand.DerivedFrom = maybeSubtracted(Operand.DerivedFrom);
  for (Form &Each : Operand.Forms) {
    std::swap(Each.Plus, Each.Minus);
    Each.Offset = -Each.Offset;
    Each.Anchor = int64_t(-uint64_t(Each.Anchor));
    Each.Descends = Each.isNumber() && Each.Offset.span() >= (1 << 16);
  }
  return Operand;
}

static Value subtract(const Value &A, const Value &B) {
  Value Difference = add(A, negate(B));
  for (Form &Each : Difference.Forms)
    Each.Descends &= !Each.isNumber();
  return Difference;
}

/// Changing only the low bits of a pointer moves it a little, as to align it.
static std::optional<Value> adjustPointer(Op Does, const Value &Pointer,
                                          const Value &Bits) {
  if (Pointer.isNumber() || !Bits.isNumber())
    return std::nullopt;
  const unsigned Size = Pointer.size();
  const Interval Ones = Interval::exactly(UINT64_MAX, Size);
  const Wide Most =
      (Does == Op::And ? Bits.range() ^ Ones : Bits.range()).asUnsigned().High;
  if (Most >= (1 << 16))
    return std::nullopt;
  const Bounds Change{Does == Op::Or ? 0 : -Most, Does == Op::And ? 0 : Most,
                      1};
  Value Moved = add(Pointer, Value::number(Interval::of(Change, Size)));
  if (Does == Op::And && Bits.constant())
    for (Form &Each : Moved.Forms)
      Each.AlignedTo = alignmentOf(Bits.Forms.front());
  return Moved;
}

static Interval computeRange(Op Does, const Interval &A, const Interval &B) {
  switch (Does) {
  case Op::Mul:
    return A * B;
  case Op::And:
    return A & B;
  case Op::Or:
    return A | B;
  case Op::Xor:
    return A ^ B;
  case Op::ShiftLeft:
    return A.shiftLeft(B);
  case Op::ShiftRight:
  case Op::ShiftRightSigned:
    return A.shiftRight(B, Does == Op::ShiftRightSigned);
  case Op::RotateRight:
    return A.rotateRight(B);
  default:
    llvm_unreachable("not an operation on plain numbers");
  }
}

Value compute(Op Does, const Value &A, const Value &B) {
  if (Does == Op::Add)
    return add(A, B);
  if (Does == Op::Sub)
    return subtract(A, B);
  const unsigned Size = A.size();
  if (Does == Op::Xor && B.constant() == Interval::maskOf(Size))
    return subtract(B, A);
  if (Does == Op::And || Does == Op::Or || Does == Op::Xor) {
    if (std::optional<Value> Moved = adjustPointer(Does, A, B))
      return *Moved;
    if (std::optional<Value> Moved = adjustPointer(Does, B, A))
      return *Moved;
  }

  const Interval Right = B.range();
  Value Result = mapNumbers(
      A.isNumber() ? A : Value::any(Size),
      [&](const Interval &Left) { return computeRange(Does, Left, Right); });
  Result.DerivedFrom = A.provenance() | B.provenance();
  if (Does == Op::Xor || (Does == Op::Mul && Right.asSigned().Low < 0))
    Result.DerivedFrom = maybeSubtracted(Result.DerivedFrom);
  // The offset in a page tells nothing of where the page is.
  if (Does == Op::And && A.only() && !A.isNumber() &&
      Right.asUnsigned().High < 4096)
    Result.DerivedFrom = A.DerivedFrom | B.provenance();
  const bool Aligns = Does == Op::And && Right.isExact() &&
                      (-Right).first() <= 4096 && Right.first();
  if ((Result.DerivedFrom & region::Public) && !Aligns)
    Result.DerivedFrom |= setOf(region::Forged);
  return Result;
}

} // namespace onsoc::verifier
