//===- Bitslice.cpp - AES rounds on eight blocks at once ------------------===//

#include "runtime/aes_onsoc/generator/Transforms/Bitslice.h"
#include "runtime/aes_onsoc/generator/Transforms/ByteField.h"
#include "runtime/aes_onsoc/generator/Transforms/SlicedSBox.h"

using namespace mlir;
using namespace onsoc::aes;

/// In each byte, exchanges the number of the bit with that of the register.
static Planes transposeBits(Emitter &B, Planes Registers) {
  for (auto [Distance, Bits] : {std::pair{1, 0x55}, {2, 0x33}, {4, 0x0f}}) {
    Value Mask = splat(B, Registers.front(), Bits);
    for (unsigned Index : llvm::seq(SlicedBlocks)) {
      if (Index & Distance)
        continue;
      Value &Lower = Registers[Index], &Upper = Registers[Index + Distance];
      Value Down = ShiftOp::create(B, ShiftKind::Right, Lower, Distance, 64);
      Value Up = ShiftOp::create(B, ShiftKind::Left, Upper, Distance, 64);
      Lower = BlendOp::create(B, Mask, Lower, Up);
      Upper = BlendOp::create(B, Mask, Down, Upper);
    }
  }
  return Registers;
}

/// Byte i of each result is byte Source(i).
static Planes permute(Emitter &B, ValueRange Registers,
                      function_ref<int64_t(int)> Source) {
  Value Indices =
      makeConstant(B, Registers.front(),
                   llvm::map_to_vector(llvm::seq<int>(BlockSize), Source));
  return llvm::map_to_vector(Registers, [&](Value Each) -> Value {
    return LookupOp::create(B, Each, Indices);
  });
}

static int transposePlace(int Place) { return Place % 4 * 4 + Place / 4; }

static Value rotateColumns(Emitter &B, Value Plane, int64_t Rows) {
  SmallVector<int64_t, BlockSize> Pattern;
  for (int64_t Place : llvm::seq<int64_t>(BlockSize))
    Pattern.push_back((Place + 4 * Rows) % BlockSize);
  return ShuffleOp::create(B, Plane, Pattern);
}

/// Each byte plus the one so many rows further down.
static Planes addRotated(Emitter &B, ValueRange State, int64_t Rows) {
  return llvm::map_to_vector(State, [&](Value Plane) -> Value {
    return XorOp::create(B, Plane, rotateColumns(B, Plane, Rows));
  });
}

static Planes scale(Emitter &B, ValueRange State, uint8_t Factor) {
  auto Multiply = [&](uint8_t Byte) { return gf::multiply(Byte, Factor); };
  return XorNetwork::of(Multiply).emit(B, State);
}

/// With s = a + b, a row's 2a + 3b + c + d is 2s + b + the s of two rows down.
static Planes mixColumns(Emitter &B, Planes State) {
  Planes Sums;
  for (Value &Plane : State) {
    Value Next = rotateColumns(B, Plane, 1);
    Sums.push_back(XorOp::create(B, Plane, Next));
    Plane = XorOp::create(B, Next, rotateColumns(B, Sums.back(), 2));
  }
  for (auto [Plane, Doubled] : llvm::zip_equal(State, scale(B, Sums, 2)))
    Plane = XorOp::create(B, Plane, Doubled);
  return State;
}

/// The inverse matrix is the forward one times the circulant 5, 0, 4, 0.
static Planes inverseMixColumns(Emitter &B, Planes State) {
  Planes Addends = scale(B, addRotated(B, State, 2), 4);
  for (auto [Plane, Addend] : llvm::zip_equal(State, Addends))
    Plane = XorOp::create(B, Plane, Addend);
  return mixColumns(B, State);
}

/// Every block has the same key, so a bit of it fills a byte of its plane.
static Planes addKey(Emitter &B, Planes State, Value Key) {
  auto Masks = llvm::map_to_vector(
      llvm::seq(8), [&](int Bit) { return splat(B, Key, 1 << Bit); });
  for (Value &Mask : Masks)
    Mask = TestOp::create(B, Key, Mask);
  for (auto [Plane, Addend] : llvm::zip_equal(State, Masks))
    Plane = XorOp::create(B, Plane, Addend);
  return State;
}

Planes onsoc::aes::toPlanes(Emitter &B, ValueRange Blocks) {
  return transposeBits(B, permute(B, Blocks, transposePlace));
}

SmallVector<Value> onsoc::aes::toBlocks(Emitter &B, ValueRange State) {
  return transposeBits(B, State);
}

Planes onsoc::aes::slicedRound(Emitter &B, RoundOp Kind, ValueRange Input,
                               Value Key) {
  bool Inverse = Kind.getInverse(), Last = Kind.getLast();
  Planes State = Input;
  if (Inverse) {
    Value Ones = splat(B, Key, 0xff);
    for (auto [Bit, Plane] : llvm::enumerate(State))
      if (gf::AffineConstant >> Bit & 1)
        Plane = XorOp::create(B, Plane, Ones);
  }
  State = permute(B, substitute(B, State, Inverse), [&](int Place) {
    Place = Last ? transposePlace(Place) : Place;
    int Row = Place / 4;
    return 4 * Row + ((Place + (Inverse ? -Row : Row)) & 3);
  });
  if (!Last) {
    State = Inverse ? inverseMixColumns(B, State) : mixColumns(B, State);
    Key = permute(B, Key, transposePlace).front();
  }
  // A column of equal bytes passes through MixColumns unchanged.
  if (!Inverse)
    Key = XorOp::create(B, Key, splat(B, Key, gf::AffineConstant));
  return addKey(B, State, Key);
}
