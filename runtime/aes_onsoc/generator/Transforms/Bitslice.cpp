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

/// Adds \p Factor times one byte to another, a plane at a time. Each plane of
/// the two is asked for as late as possible, to keep few alive.
static Planes addMultiple(Emitter &B, function_ref<Value(int)> Addend,
                          uint8_t Factor, function_ref<Value(int)> Term) {
  Planes Sums(8);
  for (int To : llvm::reverse(llvm::seq(8))) {
    Sums[To] = Addend(To);
    for (int From : llvm::reverse(llvm::seq(8)))
      if (gf::multiply(Factor, 1 << From) >> To & 1)
        Sums[To] = XorOp::create(B, Sums[To], Term(From));
  }
  return Sums;
}

namespace {

/// Each byte of a state, the one so many rows further down, and their sum.
class Neighbours {
public:
  /// Where there is room, all come first, so that an in-order core waits less.
  Neighbours(Emitter &B, ValueRange State, int64_t Rows, bool Cramped)
      : B(B), State(State), Rows(Rows) {
    if (Cramped)
      return;
    for (int Bit : llvm::seq(8))
      below(Bit);
    for (int Bit : llvm::seq(8))
      sum(Bit);
  }

  Value below(int Bit) {
    if (!Below[Bit])
      Below[Bit] = rotateColumns(B, State[Bit], Rows);
    return Below[Bit];
  }

  Value sum(int Bit) {
    if (!Sums[Bit])
      Sums[Bit] = XorOp::create(B, State[Bit], below(Bit));
    return Sums[Bit];
  }

private:
  Emitter &B;
  ValueRange State;
  int64_t Rows;
  std::array<Value, 8> Below, Sums;
};

} // namespace

/// With s = a + b, a row's 2a + 3b + c + d is 2s + b + the s of two rows down.
static Planes mixColumns(Emitter &B, ValueRange State, bool Cramped) {
  Neighbours Next(B, State, 1, Cramped);
  auto Sum = [&](int Bit) { return Next.sum(Bit); };
  auto Rest = [&](int Bit) -> Value {
    Value Opposite = rotateColumns(B, Sum(Bit), 2);
    return XorOp::create(B, Next.below(Bit), Opposite);
  };
  return addMultiple(B, Rest, 2, Sum);
}

/// The inverse matrix is the forward one times the circulant 5, 0, 4, 0.
static Planes inverseMixColumns(Emitter &B, ValueRange State, bool Cramped) {
  Neighbours Opposite(B, State, 2, Cramped);
  Planes Scaled = addMultiple(
      B, [&](int Bit) { return State[Bit]; }, 4,
      [&](int Bit) { return Opposite.sum(Bit); });
  return mixColumns(B, Scaled, Cramped);
}

/// Every block has the same key, so a bit of it fills a byte of its plane.
static Planes addKey(Emitter &B, Planes State, Value Key) {
  // Half at a time hides the loads from an in-order core, in few registers.
  for (int First : {0, 4}) {
    auto Masks = llvm::map_to_vector(llvm::seq(First, First + 4), [&](int Bit) {
      return splat(B, Key, 1 << Bit);
    });
    for (Value &Mask : Masks)
      Mask = TestOp::create(B, Key, Mask);
    for (auto [Plane, Addend] :
         llvm::zip(llvm::drop_begin(State, First), Masks))
      Plane = XorOp::create(B, Plane, Addend);
  }
  return State;
}

Planes onsoc::aes::toPlanes(Emitter &B, RoundOp Kind, ValueRange Blocks) {
  Planes State = transposeBits(B, permute(B, Blocks, transposePlace));
  // The inverse S-box's constant comes first. Later ones go with the keys.
  for (auto [Bit, Plane] : llvm::enumerate(State))
    if (Kind.getInverse() && gf::AffineConstant >> Bit & 1)
      Plane = NotOp::create(B, Plane);
  return State;
}

SmallVector<Value> onsoc::aes::toBlocks(Emitter &B, ValueRange State) {
  return transposeBits(B, State);
}

Planes onsoc::aes::slicedRound(Emitter &B, const Backend &Target, RoundOp Kind,
                               ValueRange Input, Value Key) {
  bool Inverse = Kind.getInverse(), Last = Kind.getLast();
  bool Cramped = Target.isCramped();
  Planes State = substitute(B, Input, Inverse, Cramped);
  State = permute(B, State, [&](int Place) {
    Place = Last ? transposePlace(Place) : Place;
    int Row = Place / 4;
    return 4 * Row + ((Place + (Inverse ? -Row : Row)) & 3);
  });
  if (!Last && !Inverse)
    State = mixColumns(B, State, Cramped);
  // A column of equal bytes passes through MixColumns unchanged.
  Value Constant =
      Inverse && Last ? Value() : splat(B, Key, gf::AffineConstant);
  if (!Last)
    Key = permute(B, Key, transposePlace).front();
  if (Constant)
    Key = XorOp::create(B, Key, Constant);
  State = addKey(B, State, Key);
  return !Last && Inverse ? inverseMixColumns(B, State, Cramped) : State;
}
