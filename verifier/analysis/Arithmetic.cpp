//===- Arithmetic.cpp - Effects on registers alone ------------------------===//

#include "verifier/analysis/Arithmetic.h"
#include "verifier/analysis/Conditions.h"
#include "verifier/analysis/Context.h"
#include "verifier/analysis/Join.h"

using namespace llvm;

namespace onsoc::verifier {

static constexpr Cell Zero = Cell::constant(0), Ones = Cell::constant(0xff);

static bool isShift(Op Does) { return Does >= Op::ShiftLeft; }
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
    return Into == A || Into == B || !Ctx.Values.isOfPointer(Into.back());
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

Value Arithmetic::add(const Value &A, const Value &B) const {
  if (!A.isNumber() || !B.isNumber() || (A.constant() && B.constant()))
    return compute(Op::Add, A, B);
  return compute(Op::Add, Ctx.Layout.withAddresses(A),
                 Ctx.Layout.withAddresses(B));
}

Value Arithmetic::computeValue(Op Does, const Value &A, const Value &B) const {
  if (Does == Op::Add)
    return add(A, B);
  if (Does == Op::Sub && !(A.constant() && B.constant()))
    return compute(Op::Sub, Ctx.Layout.withAddresses(A),
                   A.isNumber() && !A.constant() ? B
                                                 : Ctx.Layout.withAddresses(B));

  // The low bits of an address on the stack are those of its offset.
  const std::optional<StackSlot> Slot = asStackSlot(A);
  if (const std::optional<uint64_t> Bits = B.constant(); Slot && Bits) {
    const Interval &Offset = A.Forms.front().Offset;
    const uint64_t Alignment = Ctx.Layout.area(Slot->Region).Alignment;
    if (Does == Op::Or && *Bits < Alignment)
      return Form(Slot->Region, Offset | B.range());
    if (Does == Op::And && *Bits < Alignment)
      return Value::number(Offset & B.range());
    if (Does == Op::And && (*Bits ^ Interval::maskOf(A.size())) < Alignment)
      return Form(Slot->Region, Offset & B.range());
  }
  return compute(Does, A, B);
}

/// Compilers take a distance or an alignment from the low halves of pointers.
Value Arithmetic::computeNarrow(const State &Now, Op Does, Cells A,
                                Cells B) const {
  const unsigned PointerSize = Ctx.Convention.PointerSize;
  const Value Right = Ctx.Values.read(B, Now.Known);
  if (A.size() < PointerSize && (Does == Op::Sub || Does == Op::And))
    if (const std::optional<Value> Left =
            Ctx.Values.pointerBehind(A, Now.Known))
      return computeValue(
                 Does, *Left,
                 Ctx.Values.pointerBehind(B, Now.Known)
                     .value_or(Right.extend(PointerSize, /*Signed=*/false)))
          .bytes(0, A.size());
  return computeValue(Does, Ctx.Values.read(A, Now.Known), Right);
}

void Arithmetic::computeWord(const State &Now, Op Does, Cells A, Cells B,
                             MutableCells Into) {
  if (!isShift(Does) && Does != Op::Sub && constantIn(A))
    std::swap(A, B);
  if (moveBytes(Does, A, B, Into))
    return;

  Inputs From = Ctx.Values.inputsOf(A);
  Ctx.Values.gather(B, From);
  const unsigned SecretBytes = secretBytesAfter(Does, A, B);
  // Most of a cipher: nothing is known of the operands, nor of the result.
  const bool Narrows = Does == Op::And || isShift(Does);
  if (SecretBytes + 1 == 1U << Into.size() &&
      !(From.Provenance & region::Tracked) && !Narrows && A.back().isSecret() &&
      !constantIn(B)) {
    Ctx.Values.defineOpaque(Into, From);
    return;
  }

  const Value Result = computeNarrow(Now, Does, A, B);
  Ctx.Values.define(Into, Result, SecretBytes, From.Secret);
  if (const std::optional<uint64_t> Number = constantIn(B);
      Number && (Does == Op::Add || Does == Op::Sub))
    Ctx.Values.relate(
        Into, A,
        SignExtend64(Does == Op::Add ? *Number : -*Number, 8 * Into.size()));
}

void Arithmetic::computeLanes(const State &Now, const Effect &Does,
                              MutableCells Into) {
  const unsigned Lane = Does.Lane ? Does.Lane : Into.size();
  auto LaneOf = [&](const Operand &Whole, unsigned At, bool IsCount,
                    Cell *Spare) -> Cells {
    if (Whole.isRegister())
      return Now[IsCount ? Whole.Bytes : Whole.Bytes.part(At, Lane)];
    const MutableCells Spelt(Spare, IsCount ? 8 : Lane);
    Ctx.fetch(Now, Whole, Spelt);
    return Spelt;
  };
  for (unsigned At = 0; At < Into.size(); At += Lane) {
    Cell SpareA[8], SpareB[8];
    computeWord(Now, Does.Does, LaneOf(Does.A, At, false, SpareA),
                LaneOf(Does.B, At, isShift(Does.Does), SpareB),
                Into.slice(At, Lane));
  }
}

void Arithmetic::copy(const State &Now, const Effect &Does, MutableCells Into) {
  const unsigned Lane = Does.Lane ? Does.Lane : Into.size();
  for (unsigned At = 0; At < Into.size(); At += Lane)
    Ctx.fetch(Now, Does.A, Into.slice(At, Lane));
}

void Arithmetic::signExtend(const State &Now, Cells From, MutableCells Into) {
  llvm::copy(From, Into.begin());
  const MutableCells Upper = Into.drop_front(From.size());
  if (Into.size() > 8 || anySecret(From)) {
    if (const Cell Top = From.back(); Top.isConstant())
      fill(Upper, Top.byte() & 0x80 ? Ones : Zero);
    else
      Ctx.Values.defineOpaque(Upper, Ctx.Values.inputsOf(Top));
    return;
  }
  const Value Narrow = Ctx.Values.read(From, Now.Known);
  if (Narrow.range().asSigned().Low >= 0) {
    fill(Upper, Zero);
    return;
  }
  Ctx.Values.define(Into, Narrow.extend(Into.size(), /*Signed=*/true));
  Ctx.Values.relate(Into, From, 0);
}

/// Nothing is known of what the operation did with an address.
static Inputs scrambled(Inputs From) {
  if (From.Provenance & region::Tracked)
    From.Provenance |= setOf(region::Subtracted);
  return From;
}

void Arithmetic::mix(const State &Now, const Effect &Does, MutableCells Into) {
  const unsigned Lane = Does.Lane ? Does.Lane : Into.size();
  Inputs Shared;
  SmallVector<Cells, 3> ByLane;
  for (const Operand &Each : {Does.A, Does.B, Does.C})
    if (Each.isRegister() && Each.Bytes.Size == Into.size())
      ByLane.push_back(Now[Each.Bytes]);
    else if (Each.isRegister())
      Ctx.Values.gather(Now[Each.Bytes], Shared);
    else if (Each.Is == Operand::Kind::Address)
      Shared.Provenance |=
          Value(Ctx.Layout.imagePointer(Each.Value)).provenance();

  for (unsigned At = 0; At < Into.size(); At += Lane) {
    Inputs From = Shared;
    for (const Cells Each : ByLane)
      Ctx.Values.gather(Each.slice(At, Lane), From);
    Ctx.Values.defineOpaque(Into.slice(At, Lane), scrambled(From));
  }
}

void Arithmetic::permute(Cells Table, Cells Indices, MutableCells Into) {
  Inputs From = Ctx.Values.inputsOf(Table);
  const bool TableIsSecret = From.Secret;
  Ctx.Values.gather(Indices, From);
  NodeId Chosen = 0;
  for (auto [I, Index] : enumerate(Indices)) {
    if (Index.isConstant()) {
      Into[I] = Index.byte() < Table.size() ? Table[Index.byte()] : Zero;
      continue;
    }
    if (!Chosen)
      Chosen = Ctx.Values.createOpaque(From);
    Into[I] = Cell(Chosen, I, TableIsSecret || Index.isSecret());
  }
}

void Arithmetic::setFlags(const State &Now, const Effect &Does,
                          MutableCells Into) {
  Comparison Of;
  Of.Size = Does.A.isRegister() ? Does.A.Bytes.Size : Does.B.Bytes.Size;
  Of.IsAddition = Does.Does == Op::FlagsOfAdd;
  const MutableCells A(Of.A, Of.Size), B(Of.B, Of.Size);
  Ctx.fetch(Now, Does.A, A);
  Ctx.fetch(Now, Does.B, B);
  if (!Of.IsAddition && identical(A, B)) {
    fill(A, Zero);
    fill(B, Zero);
  }

  Inputs From = Ctx.Values.inputsOf(A);
  Ctx.Values.gather(B, From);
  if (From.Secret) {
    Ctx.Values.defineOpaque(Into, {From.Secret, 0});
    return;
  }
  const unsigned First = Does.Dst.Offset - Ctx.Convention.Flags.Offset;
  const std::optional<unsigned> Flags = constantFlags(Of, Ctx.Convention);
  if (Flags)
    Ctx.LastBound =
        (Of.IsAddition ? -1 : 1) * SignExtend64(*constantIn(B), 8 * Of.Size);
  const NodeId Id = Flags ? 0 : Ctx.Values.createFlags(Of);
  for (unsigned I = 0; I < Into.size(); ++I)
    Into[I] = Flags ? Cell::constant(*Flags >> (First + I) & 1)
                    : Cell(Id, First + I, /*Secret=*/false);
}

void Arithmetic::test(const State &Now, Condition Cond, MutableCells Into) {
  const Choice Outcomes = Conditions(Ctx).test(Now, Cond);
  if (!Outcomes.Secret && !Outcomes.isOpen()) {
    Into[0] = Cell::constant(Outcomes.IfTrue.has_value());
    return;
  }
  Ctx.Values.define(Into, Value::number(Interval::of({0, 1, 1}, 1)),
                    Outcomes.Secret != 0, Outcomes.Secret);
  LastTest = Into[0];
  LastCondition = Cond;
  llvm::copy(Now[Ctx.Convention.Flags], LastFlags.begin());
}

void Arithmetic::select(const State &Now, const Effect &Does,
                        MutableCells Into) {
  CellBuffer Other(Into.size()),
      Chooser(Does.C.isRegister() ? Does.C.Bytes.Size : 8);
  Ctx.fetch(Now, Does.A, Into);
  Ctx.fetch(Now, Does.B, Other);
  Ctx.fetch(Now, Does.C, Chooser);
  const bool FollowsTest = identical(Chooser, LastTest) &&
                           identical(Now[Ctx.Convention.Flags], LastFlags);
  const Choice Outcomes = FollowsTest
                              ? Conditions(Ctx).test(Now, LastCondition)
                              : Conditions(Ctx).testNotZero(Now, Chooser);
  if (Outcomes.Secret)
    Joiner(Ctx).chooseSecretly(Into, Other, Now.Known, Outcomes.Secret);
  else if (Outcomes.isOpen())
    Joiner(Ctx).blend(Into, Outcomes.IfTrue->Known, Other,
                      Outcomes.IfFalse->Known);
  else if (!Outcomes.IfTrue)
    llvm::copy(Other, Into.begin());
}

void Arithmetic::perform(State &Now, const Effect &Does) {
  CellBuffer Result(Does.Dst.Size, Zero);
  switch (Does.Does) {
  case Op::Copy:
    copy(Now, Does, Result);
    break;
  case Op::ZeroExtend:
    llvm::copy(Now[Does.A.Bytes], Result.begin());
    break;
  case Op::SignExtend:
    signExtend(Now, Now[Does.A.Bytes], Result);
    break;
  case Op::Mix:
  case Op::Sign:
  case Op::Authenticate:
  case Op::ReadMode:
    mix(Now, Does, Result);
    break;
  case Op::Permute:
    permute(Now[Does.A.Bytes], Now[Does.B.Bytes], Result);
    break;
  case Op::FlagsOfSub:
  case Op::FlagsOfAdd:
    setFlags(Now, Does, Result);
    break;
  case Op::Test:
    test(Now, Does.Cond, Result);
    break;
  case Op::Select:
    select(Now, Does, Result);
    break;
  default:
    computeLanes(Now, Does, Result);
    break;
  }
  llvm::copy(Result, Now.edit(Does.Dst).begin());
}

} // namespace onsoc::verifier
