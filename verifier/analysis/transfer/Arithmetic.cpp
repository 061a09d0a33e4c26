//===- Arithmetic.cpp - Effects on registers alone ------------------------===//

#include "verifier/analysis/transfer/Arithmetic.h"
#include "verifier/analysis/domain/Join.h"
#include "verifier/analysis/transfer/Conditions.h"

using namespace llvm;

namespace onsoc::verifier {

static constexpr Cell Zero = Cell::constant(0), Ones = Cell::constant(0xff);

static bool isBitwise(Op Does) { return Does >= Op::And && Does <= Op::Xor; }

/// The result of a bitwise operation on two bytes, if it needs no new node.
static std::optional<Cell> knownByte(Op Does, Cell A, Cell B) {
  if (A.isConstant() && B.isConstant())
    return Cell::constant(Does == Op::And  ? A.byte() & B.byte()
                          : Does == Op::Or ? A.byte() | B.byte()
                                           : A.byte() ^ B.byte());
  if (A.isConstant())
    std::swap(A, B);
  if (A == B && A.hasIdentity())
    return Does == Op::Xor ? Zero : A;
  if (B == (Does == Op::And ? Ones : Zero))
    return A;
  if (Does != Op::Xor && B == (Does == Op::And ? Zero : Ones))
    return B;
  return std::nullopt;
}

/// Which bytes of a shifted word hold bits of the bytes in Mask.
static unsigned shiftedBytes(Op Does, unsigned Mask, uint64_t Count,
                             unsigned Size) {
  Count = Does == Op::RotateRight ? Count % (8 * Size)
                                  : std::min<uint64_t>(Count, 8 * Size);
  const unsigned Near = Count / 8, Far = divideCeil(Count, 8);
  if (Does == Op::ShiftLeft)
    return Mask << Near | Mask << Far;
  if (Does == Op::RotateRight)
    Mask |= Mask << Size;
  if (Does == Op::ShiftRightSigned && Mask >> (Size - 1))
    Mask |= ~0U << Size;
  return Mask >> Near | Mask >> Far;
}

/// Which bytes of a result depend on a secret.
static unsigned secretBytesAfter(Op Does, Cells A, Cells B) {
  const unsigned All = (1U << A.size()) - 1;
  const unsigned Either = secretBytesOf(A) | secretBytesOf(B);
  if (!Either)
    return 0;
  if (isShift(Does)) {
    const std::optional<uint64_t> Count = constantIn(B);
    return Count ? All & shiftedBytes(Does, Either, *Count, A.size()) : All;
  }
  // A carry goes only upwards.
  if (!isBitwise(Does))
    return All & -(Either & -Either);
  unsigned Mask = Either;
  for (unsigned I = 0; I < A.size(); ++I)
    if (std::optional<Cell> Byte = knownByte(Does, A[I], B[I]);
        Byte && !Byte->isSecret())
      Mask &= ~(1U << I);
  return Mask;
}

/// Handles the operations whose result is made of bytes that already exist.
bool Arithmetic::moveBytes(Op Does, Cells A, Cells B, MutableCells Into) const {
  const unsigned Size = Into.size();
  const std::optional<uint64_t> Number = constantIn(B);
  if (Does == Op::Sub && identical(A, B)) {
    fill(Into, Zero);
    return true;
  }
  if (Number == (Does == Op::Mul ? 1U : 0U) && Does != Op::And) {
    llvm::copy(A, Into.begin());
    return true;
  }
  if (isBitwise(Does)) {
    for (unsigned I = 0; I < Size; ++I) {
      const std::optional<Cell> Byte = knownByte(Does, A[I], B[I]);
      if (!Byte)
        return false;
      Into[I] = *Byte;
    }
    // A pointer that is aligned by whole bytes is still that pointer.
    return Into == A || Into == B || !M.Values.isOfPointer(Into.back());
  }
  if (!isShift(Does) || Does == Op::ShiftRightSigned || !Number || *Number % 8)
    return false;
  const uint64_t By = *Number / 8;
  for (uint64_t I = 0; I < Size; ++I) {
    const uint64_t From = Does == Op::ShiftLeft    ? I - By
                          : Does == Op::ShiftRight ? I + By
                                                   : (I + By) % Size;
    Into[I] = From < Size ? A[From] : Zero;
  }
  return true;
}

Value Arithmetic::withAddresses(const Value &Word) const {
  const std::optional<uint64_t> Number = Word.constant();
  if (Number && M.current()->Names && Word.size() == M.Convention.PointerSize &&
      M.Subject.isAbsoluteAddress(*Number))
    return M.Layout.imagePointer(*Number, M.current()->Names);
  return M.Layout.withAddresses(Word);
}

/// A number less an absolute address may be the distance to some other memory,
/// where it leads again once that address is added.
bool Arithmetic::maySubtractAddress(Op Does, const Value &A,
                                    const Value &B) const {
  if (!B.isNumber() || A.constant() || A.isSmall() ||
      A.size() != M.Convention.PointerSize)
    return false;
  return any_of(B.Forms, [&](const Form &Each) {
    const Interval Taken = Does == Op::Sub ? Each.Offset : -Each.Offset;
    return Taken.isExact() && M.Subject.isAbsoluteAddress(Taken.first());
  });
}

/// An index loses its provenance, but still shows in what it selects.
Value Arithmetic::move(Op Does, const Value &A, const Value &B) {
  for (const auto &[Index, Base] : {std::tie(A, B), std::tie(B, A)})
    if (Index.DerivedFrom & Now.Exposed.Watched)
      Now.Exposed.show(lostAsIndex(Index, Base),
                       Exposure::bitsIn(Index.range()));
  Value Sum = compute(Does, A, B);
  // Few fields are that far from their struct, but an array is from its index.
  const std::optional<uint64_t> Number =
      A.constant() ? A.constant() : B.constant();
  if (Number && Sum.isNumber() && !Sum.constant() && M.Subject.HasExecutable &&
      !isInt<13>(SignExtend64(*Number, 8 * Sum.size())))
    Sum.DerivedFrom |= setOf(region::Absolute);
  if (Sum.isNumber() && (maySubtractAddress(Does, A, B) ||
                         (Does == Op::Add && maySubtractAddress(Does, B, A))))
    Sum.DerivedFrom |= setOf(region::Subtracted);
  // Once a public pointer is subtracted, adding it does not make it the base.
  if (Does == Op::Sub && Now.Exposed.Shown &&
      (B.DerivedFrom & region::Public & ~region::Integers))
    Sum.DerivedFrom |= setOf(region::Foreign);
  return Sum;
}

Value Arithmetic::add(const Value &A, const Value &B) {
  if (!A.isNumber() || !B.isNumber() || (A.constant() && B.constant()))
    return move(Op::Add, A, B);
  return move(Op::Add, withAddresses(A), withAddresses(B));
}

/// What the address of a form's base is known to be a multiple of.
uint64_t Arithmetic::alignmentOf(const Form &Pointer) {
  if (Pointer.Minus || !has_single_bit(Pointer.Plus))
    return 1;
  const RegionId Base = countr_zero(Pointer.Plus);
  // Of an object's layout, only the Thumb bit is the linker's too.
  if (Base == region::Image)
    return Pointer.Unit ? (M.Subject.isCode(Pointer.Anchor) &&
                                   platformOf(M.Subject.arch()).HasThumbBit
                               ? 2
                               : 1)
                        : 4096;
  return (Pointer.Plus & region::Stacks) && Now.hasArea(Base)
             ? Now.area(Base).Alignment
             : 1;
}

/// The low bits of an aligned address are those of its offset.
std::optional<Value> Arithmetic::maskOffsets(Op Does, Value Pointer,
                                             uint64_t Bits) {
  const unsigned Size = Pointer.size();
  const uint64_t Cleared = Bits ^ Interval::maskOf(Size);
  for (Form &Each : Pointer.Forms) {
    const uint64_t Alignment = alignmentOf(Each);
    if (Does == Op::Or && Bits < Alignment) {
      Each.Offset = (Each.Offset & Interval::exactly(Cleared, Size)) +
                    Interval::exactly(Bits, Size);
    } else if (Does == Op::And && Bits < Alignment) {
      Each = Form(Each.Offset & Interval::exactly(Bits, Size));
      continue;
    } else if (Does == Op::And && Cleared < Alignment) {
      Each.Offset = Each.Offset & Interval::exactly(Bits, Size);
    } else {
      return std::nullopt;
    }
    if (Each.Offset.isExact())
      Each.Anchor = Each.Offset.signedFirst();
    Each.AlignedTo = 1;
  }
  return Pointer;
}

Value Arithmetic::computeValue(Op Does, const Value &A, const Value &B) {
  if (Does == Op::Add)
    return add(A, B);
  if (Does == Op::Sub && !(A.constant() && B.constant()))
    return move(Op::Sub, withAddresses(A),
                A.isNumber() && !A.constant() ? B : withAddresses(B));
  // Aligning an index into the stack is better followed as a small move.
  const bool IsPlace =
      asStackSlot(A) || (A.Forms.front().Plus & setOf(region::Image));
  if (const std::optional<uint64_t> Bits = B.constant(); Bits && IsPlace)
    if (std::optional<Value> Masked = maskOffsets(Does, A, *Bits))
      return *Masked;
  Value Result = compute(Does, A, B);
  // Setting the low bits of a pointer is adding an index too.
  if (!Result.isNumber())
    Now.Exposed.show(A.DerivedFrom | B.DerivedFrom,
                     Exposure::bitsIn((A.isNumber() ? A : B).range()));
  return Result;
}

/// Compilers take a distance or an alignment from the low halves of pointers.
Value Arithmetic::computeNarrow(Op Does, Cells A, Cells B) {
  const unsigned PointerSize = M.Convention.PointerSize;
  const Value Right = M.Values.read(B, Now.Known);
  if (A.size() < PointerSize && (Does == Op::Sub || Does == Op::And))
    if (const std::optional<Value> Left = M.Values.pointerBehind(A, Now.Known))
      return computeValue(
                 Does, *Left,
                 M.Values.pointerBehind(B, Now.Known)
                     .value_or(Right.extend(PointerSize, /*Signed=*/false)))
          .bytes(0, A.size());
  return computeValue(Does, M.Values.read(A, Now.Known), Right);
}

/// \p Number has one form, of \p Size bytes, and is known to be from 0 to \p
/// Most.
static void narrowTo(Value &Number, Wide Most, unsigned Size) {
  if (const std::optional<Interval> Range =
          Number.range().meet(Interval::of({0, Most, 1}, Size)))
    Number.Forms.front().Offset = *Range;
}

/// The larger of two numbers has no more leading zeros. Division routines jump
/// into an unrolled loop by the difference.
void Arithmetic::orderLeadingZeros(Cells A, Cells B, Value &Difference) const {
  const Definition *Left = M.Past.madeBy(Op::CountLeadingZeros, A),
                   *Right = M.Past.madeBy(Op::CountLeadingZeros, B);
  auto IsWhole = [&](Cells Count) {
    return constantIn(Count.drop_front(runLength(Count))) == 0U;
  };
  if (Left && Right && IsWhole(A) && IsWhole(B) && Difference.only() &&
      isKnownAtLeast(M, Now, Right->A, Left->A))
    narrowTo(Difference, 8 * Wide(Left->A.size()), A.size());
}

/// Ranges alone would let `left - min(left, room)` wrap around.
void Arithmetic::ruleOutBorrow(Cells A, Cells B, Value &Difference) const {
  if (!Difference.only() || !Difference.isNumber() || anySecret(A) ||
      anySecret(B) || !isKnownAtLeast(M, Now, A, B))
    return;
  narrowTo(Difference, M.Values.read(A, Now.Known).range().asUnsigned().High,
           A.size());
}

void Arithmetic::recordOperation(Op Does, Cells A, Cells B, Cells Result) {
  // Of secrets, only mode bits beside a secret flag need a history.
  if (!Result[0].hasNode() ||
      (anySecret(Result) && !(isBitwise(Does) && constantIn(B))))
    return;
  // Compilers add with `or` where no bit is set in both.
  auto BitsOf = [&](Cells Word) {
    return M.Values.read(Word, Now.Known).range().possibleBits();
  };
  const bool IsSum =
      Does == Op::Or && !anySecret(Result) && !(BitsOf(A) & BitsOf(B));
  M.Past.define(Result[0].node(),
                {Definition::Kind::Effect, Does, A, B, IsSum});
}

void Arithmetic::computeWord(Op Does, Cells A, Cells B, MutableCells Into) {
  if (!isShift(Does) && Does != Op::Sub && constantIn(A))
    std::swap(A, B);
  if (moveBytes(Does, A, B, Into))
    return;

  Taint From = M.Values.taintOf(A);
  M.Values.gather(B, From);
  const unsigned SecretBytes = secretBytesAfter(Does, A, B);
  if (SecretBytes && computeSecretWord(Does, A, B, From, SecretBytes, Into))
    return;

  const Exposure Before = Now.Exposed;
  Value Result = computeNarrow(Does, A, B);
  // A secret copies no address: using it as one is a finding already.
  if (SecretBytes + 1 == 1U << Into.size())
    Now.Exposed.refund(Before);
  if (Does == Op::Sub) {
    orderLeadingZeros(A, B, Result);
    ruleOutBorrow(A, B, Result);
  }
  M.Values.define(Into, Result, SecretBytes, From.Secret);
  recordOperation(Does, A, B, Into);
  if (const std::optional<uint64_t> Number = constantIn(B);
      Number && (Does == Op::Add || Does == Op::Sub))
    M.Values.relate(
        Into, A,
        SignExtend64(Does == Op::Add ? *Number : -*Number, 8 * Into.size()));
}

void Arithmetic::computeLanes(const Effect &Does, MutableCells Into) {
  const unsigned Lane = Does.Lane ? Does.Lane : Into.size();
  if (Lane < Into.size() && computeSecretLanes(Does, Into))
    return;
  auto LaneOf = [&](const Operand &Whole, unsigned At, bool IsCount,
                    Cell *Spare) -> Cells {
    if (Whole.isRegister())
      return Now[IsCount ? Whole.Bytes : Whole.Bytes.part(At, Lane)];
    const MutableCells Spelt(Spare, IsCount ? 8 : Lane);
    M.fetch(Now, Whole, Spelt);
    return Spelt;
  };
  for (unsigned At = 0; At < Into.size(); At += Lane) {
    Cell SpareA[8], SpareB[8];
    computeWord(Does.Does, LaneOf(Does.A, At, false, SpareA),
                LaneOf(Does.B, At, isShift(Does.Does), SpareB),
                Into.slice(At, Lane));
  }
}

void Arithmetic::copy(const Effect &Does, MutableCells Into) {
  const unsigned Lane = Does.Lane ? Does.Lane : Into.size();
  for (unsigned At = 0; At < Into.size(); At += Lane)
    M.fetch(Now, Does.A, Into.slice(At, Lane));
}

void Arithmetic::zeroExtend(Slice From, MutableCells Into) {
  llvm::copy(Now[From], Into.begin());
  if (From.Size != 1 || !From.overlaps(M.Convention.Flags) ||
      Into[0].isSecret())
    return;
  // A carry shows one bit of an address, and not a byte's worth.
  if (const RegionSet Provenance = M.Values.taintOf(Into[0]).Provenance;
      Provenance & Now.Exposed.Watched)
    M.Values.define(
        Into, Value::number(Interval::of({0, 1, 1}, Into.size()), Provenance));
}

void Arithmetic::signExtend(Cells From, MutableCells Into) {
  llvm::copy(From, Into.begin());
  const MutableCells Upper = Into.drop_front(From.size());
  if (Into.size() > 8 || anySecret(From)) {
    if (const Cell Top = From.back(); Top.isConstant())
      fill(Upper, Top.byte() & 0x80 ? Ones : Zero);
    else
      M.Values.defineOpaque(Upper, M.Values.taintOf(Top));
    return;
  }
  const Value Narrow = M.Values.read(From, Now.Known);
  if (Narrow.range().asSigned().Low >= 0) {
    fill(Upper, Zero);
    return;
  }
  M.Values.define(Into, Narrow.extend(Into.size(), /*Signed=*/true));
  M.Values.relate(Into, From, 0);
  if (Into[0].hasNode())
    M.Past.define(Into[0].node(),
                  {Definition::Kind::Effect, Op::SignExtend, From});
}

void Arithmetic::permute(Cells Table, Cells Indices, MutableCells Into) {
  Taint From = M.Values.taintOf(Table);
  const bool TableIsSecret = From.Secret;
  M.Values.gather(Indices, From);
  NodeId Chosen = 0;
  for (auto [I, Index] : enumerate(Indices)) {
    if (Index.isConstant()) {
      Into[I] = Index.byte() < Table.size() ? Table[Index.byte()] : Zero;
      continue;
    }
    if (!Chosen)
      Chosen = M.Values.createOpaque(scrambled(From));
    Into[I] = Cell(Chosen, I, TableIsSecret || Index.isSecret());
  }
}

void Arithmetic::setFlags(const Effect &Does, MutableCells Into) {
  const unsigned Size =
      Does.A.isRegister() ? Does.A.Bytes.Size : Does.B.Bytes.Size;
  const bool IsAddition = Does.Does == Op::FlagsOfAdd;
  CellBuffer A = M.operand(Now, Does.A, Size), B = M.operand(Now, Does.B, Size);
  if (!IsAddition && identical(A, B)) {
    fill(A, Zero);
    fill(B, Zero);
  }

  const unsigned First = Does.Dst.Offset - M.Convention.Flags.Offset;
  if (const auto Flags = constantFlags(A, B, IsAddition, M.Convention)) {
    Now.LastCount = SignExtend64(*constantIn(A), 8 * Size);
    Now.LastBound =
        (IsAddition ? -1 : 1) * SignExtend64(*constantIn(B), 8 * Size);
    for (auto [I, Flag] : enumerate(Into))
      Flag = Cell::constant(*Flags >> (First + I) & 1);
    return;
  }
  Taint From = M.Values.taintOf(A);
  M.Values.gather(B, From);
  // Flags that are computed with carry what they show of an address along.
  From.Provenance &= Now.Exposed.Watched;
  const NodeId Id = M.Values.createOpaque(scrambled(From));
  if (!From.Secret || !IsAddition)
    M.Past.define(Id,
                  {Definition::Kind::Effect, Does.Does, Cells(A), Cells(B)});
  for (auto [I, Flag] : enumerate(Into))
    Flag = Cell(Id, First + I, From.Secret);
}

void Arithmetic::test(Condition Cond, MutableCells Into) {
  const Choice Outcomes = testFlags(M, Now, Cond);
  if (!Outcomes.Secret && !Outcomes.isOpen()) {
    Into[0] = Cell::constant(Outcomes.IfTrue.has_value());
    return;
  }
  if (Outcomes.IfTrue)
    Now.Exposed = Outcomes.IfTrue->Exposed;
  M.Values.define(Into, Value::number(Interval::of({0, 1, 1}, 1)),
                  Outcomes.Secret != 0, Outcomes.Secret);
  M.Past.define(Into[0].node(), {Definition::Kind::Effect,
                                 Op::Test,
                                 Now[M.Convention.Flags],
                                 {},
                                 to_underlying(Cond)});
}

void Arithmetic::select(const Effect &Does, MutableCells Into) {
  M.fetch(Now, Does.A, Into);
  const CellBuffer Other = M.operand(Now, Does.B, Into.size());
  const CellBuffer Chooser =
      M.operand(Now, Does.C, Does.C.isRegister() ? Does.C.Bytes.Size : 8);
  // Going back to the flags tells more than the bit that was made of them.
  const Definition *Tested = M.Past.madeBy(Op::Test, Chooser);
  const Choice Outcomes = Tested && Chooser.size() == 1 &&
                                  identical(Tested->A, Now[M.Convention.Flags])
                              ? testFlags(M, Now, Condition(Tested->Detail))
                              : testNotZero(M, Now, Chooser);
  if (Outcomes.Secret) {
    selectSecretly(M.Shared, Into, Other, Now.Known, Outcomes.Secret);
  } else if (Outcomes.isOpen()) {
    Now.Exposed = Outcomes.IfTrue->Exposed;
    Now.Path = verifier::select(M.Shared, Into, *Outcomes.IfTrue, Other,
                                *Outcomes.IfFalse);
  } else if (!Outcomes.IfTrue) {
    llvm::copy(Other, Into.begin());
  }
}

void Arithmetic::perform(const Effect &Does) {
  CellBuffer Result(Does.Dst.Size, Zero);
  switch (Does.Does) {
  case Op::Copy:
    copy(Does, Result);
    break;
  case Op::ZeroExtend:
    zeroExtend(Does.A.Bytes, Result);
    break;
  case Op::SignExtend:
    signExtend(Now[Does.A.Bytes], Result);
    break;
  case Op::Mix:
  case Op::Sign:
  case Op::Authenticate:
    mix(Does, Result);
    break;
  case Op::ReadMode:
    mix(Does, Result);
    M.Past.define(Result[0].node(), {Definition::Kind::Effect,
                                     Op::ReadMode,
                                     Cells(Result),
                                     {},
                                     Does.Displacement});
    break;
  case Op::CountLeadingZeros:
    countLeadingZeros(Now[Does.A.Bytes], Result);
    break;
  case Op::HighProduct:
    highProduct(Does, Result);
    break;
  case Op::CarryOfSub:
    carryOfSub(Does, Result);
    break;
  case Op::Permute:
    permute(Now[Does.A.Bytes], Now[Does.B.Bytes], Result);
    break;
  case Op::FlagsOfSub:
  case Op::FlagsOfAdd:
    setFlags(Does, Result);
    break;
  case Op::Test:
    test(Does.Cond, Result);
    break;
  case Op::Select:
    select(Does, Result);
    break;
  default:
    computeLanes(Does, Result);
    break;
  }
  llvm::copy(Result, Now.edit(Does.Dst).begin());
}

} // namespace onsoc::verifier
