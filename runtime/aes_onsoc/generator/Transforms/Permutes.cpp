//===- Permutes.cpp - AES rounds as lookups within registers --------------===//
//
// Every table has 16 entries, is loaded whole from a public address, and is
// indexed within a register.
//
//===----------------------------------------------------------------------===//

#include "runtime/aes_onsoc/generator/Transforms/Permutes.h"

using namespace mlir;
using namespace onsoc::aes;

Value Permutes::lookUp(Value Nibbles, ByteFunction Entry) {
  SmallVector<int64_t, BlockSize> Table;
  for (unsigned Nibble = 0; Nibble != BlockSize; ++Nibble)
    Table.push_back(Entry(Nibble));
  return LookupOp::create(B, makeConstant(B, Nibbles, Table), Nibbles,
                          OneColumn);
}

Value Permutes::addLookups(Indices In, ByteFunction First,
                           ByteFunction Second) {
  Value Partial = lookUp(In.First, First);
  return add(Partial, lookUp(In.Second, Second));
}

/// The upper nibbles, and the lower.
Permutes::Indices Permutes::split(Value Bytes) {
  Value Mask = splat(B, Bytes, 0x0f);
  bool ShiftsBytes = Target.Arch != Architecture::X86;
  Value Upper =
      ShiftOp::create(B, ShiftKind::Right, Bytes, 4, ShiftsBytes ? 8 : 16);
  if (!ShiftsBytes)
    Upper = AndOp::create(B, Upper, Mask);
  return {Upper, AndOp::create(B, Bytes, Mask)};
}

/// The linear part of the change to the tower. The inverse S-box undoes the
/// affine map first.
static uint8_t inTower(const gf::Tower &Field, uint8_t Byte, bool Inverse) {
  return Field.toNibbles(Inverse ? gf::inverseLinearMap(Byte) : Byte);
}

Value Permutes::convert(Value Bytes, bool Inverse, uint8_t Addend) {
  return addLookups(
      split(Bytes), [&](uint8_t N) { return inTower(Field, N << 4, Inverse); },
      [&](uint8_t N) { return inTower(Field, N ^ Addend, Inverse); });
}

/// From i and k to u and v, as gf::Tower names them.
Permutes::Indices Permutes::invert(Indices Nibbles) {
  auto AddReciprocal = [&](Value Addend, Value Divisor) {
    return add(lookUp(Divisor, [&](uint8_t N) { return Field.reciprocal(N); }),
               Addend);
  };
  auto [I, K] = Nibbles;
  Value AOverK = lookUp(K, [&](uint8_t N) { return Field.aOver(N); });
  Value J = add(K, I);
  Value OfI = AddReciprocal(AOverK, I);
  Value OfJ = AddReciprocal(AOverK, J);
  Value U = AddReciprocal(J, OfI);
  return {U, AddReciprocal(I, OfJ)};
}

/// Each byte becomes the one so many rows down, and so many columns to the
/// right for each row that it is in.
static Value move(Emitter &B, Value State, int Rows, int ColumnsPerRow) {
  SmallVector<int64_t, BlockSize> Pattern;
  for (int Byte : llvm::seq<int>(BlockSize))
    Pattern.push_back(4 * ((Byte / 4 + ColumnsPerRow * Byte) & 3) +
                      (Byte + Rows) % 4);
  return ShuffleOp::create(B, State, Pattern);
}

/// MixColumns, from the multiples of its input. It adds rows two apart first,
/// since Arm exchanges those without a table.
Value Permutes::mix(bool Inverse, function_ref<Value(uint8_t)> Multiple) {
  auto TwoDown = [&](Value State) -> Value {
    return ShuffleOp::create(B, State, {1, 0, 3, 2, 5, 4, 7, 6});
  };
  auto AddTwoDown = [&](uint8_t Factor, Value Lower) {
    Value Moved = TwoDown(Lower);
    return add(Multiple(Factor), Moved);
  };
  Value Even, Odd;
  if (Inverse) {
    Even = AddTwoDown(14, Multiple(13));
    Odd = AddTwoDown(11, Multiple(9));
  } else {
    Value Once = Multiple(1);
    Even = AddTwoDown(2, Once);
    Odd = add(Even, Once);
  }
  return add(Even, move(B, Odd, 1, 0));
}

/// \p State is in the tower. A forward round lacks the S-box's constant.
Value Permutes::unkeyedRound(RoundOp Kind, Value State, bool StaysInTower) {
  bool Inverse = Kind.getInverse();
  if (!OneColumn)
    State = move(B, State, 0, Inverse ? -1 : 1);
  Indices Terms = invert(split(State));
  auto Substituted = [&](uint8_t Factor) {
    auto Finish = [&](uint8_t Term) {
      uint8_t Byte = gf::multiply(Factor, Inverse ? Term : gf::linearMap(Term));
      return StaysInTower ? inTower(Field, Byte, Inverse) : Byte;
    };
    return addLookups(
        Terms, [&](uint8_t N) { return Finish(Field.termOfU(N)); },
        [&](uint8_t N) { return Finish(Field.termOfV(N)); });
  };
  return Kind.getLast() ? Substituted(1) : mix(Inverse, Substituted);
}

Permutes::States Permutes::toTower(RoundOp Kind, ValueRange Blocks) {
  bool Inverse = Kind.getInverse();
  return llvm::map_to_vector(Blocks, [&](Value Block) {
    return convert(Block, Inverse, Inverse ? gf::AffineConstant : 0);
  });
}

/// The S-box's constant goes with the key, since a column of equal bytes passes
/// through MixColumns unchanged.
Permutes::States Permutes::roundInTower(RoundOp Kind, ValueRange Inputs,
                                        Value Key) {
  bool Last = Kind.getLast();
  States Results = llvm::map_to_vector(
      Inputs, [&](Value State) { return unkeyedRound(Kind, State, !Last); });
  if (!Last)
    Key = convert(Key, Kind.getInverse(), gf::AffineConstant);
  else if (!Kind.getInverse())
    Key = add(Key, splat(B, Key, gf::AffineConstant));
  for (Value &State : Results)
    State = add(State, Key);
  return Results;
}

/// True of what a key schedule substitutes.
static bool hasEqualColumns(Value State) {
  if (auto If = State.getDefiningOp<scf::IfOp>()) {
    unsigned Number = cast<OpResult>(State).getResultNumber();
    return hasEqualColumns(If.thenYield().getOperand(Number)) &&
           hasEqualColumns(If.elseYield().getOperand(Number));
  }
  auto Shuffle = State.getDefiningOp<ShuffleOp>();
  ArrayRef<int64_t> Pattern =
      Shuffle ? Shuffle.getPattern() : ArrayRef<int64_t>();
  size_t Column = Pattern.size() / 4;
  return Column && Pattern.drop_front(Column) == Pattern.drop_back(Column);
}

Value Permutes::round(RoundOp Op) {
  // ARMv7 looks up half a register at a time.
  OneColumn = Target.Arch == Architecture::Arm && Op.getLast() &&
              hasEqualColumns(Op.getState());
  Value State = unkeyedRound(Op, toTower(Op, Op.getState()).front(), false);
  if (std::exchange(OneColumn, false))
    State = ShuffleOp::create(B, State, {0, 0, 0, 0});
  if (!Op.getInverse())
    State = add(State, splat(B, State, gf::AffineConstant));
  // A round constant need not take up a register until now.
  auto Constant = Op.getKey().getDefiningOp<RoundConstantOp>();
  if (Constant && Constant->hasOneUse())
    Constant->moveBefore(Op);
  return add(State, Op.getKey());
}

Value Permutes::inverseMixColumns(Value Key) {
  Indices Nibbles = split(Key);
  return mix(/*Inverse=*/true, [&](uint8_t Factor) {
    return addLookups(
        Nibbles, [&](uint8_t N) { return gf::multiply(Factor, N << 4); },
        [&](uint8_t N) { return gf::multiply(Factor, N); });
  });
}
