//===- ExpandDots.cpp - Multiply in POLYVAL's field -----------------------===//
//
// The field is the polynomials modulo x^128 + x^127 + x^126 + x^121 + 1.
//
//===----------------------------------------------------------------------===//

#include "runtime/aes_onsoc/generator/Passes.h"

namespace onsoc::aes {
#define GEN_PASS_DEF_EXPANDDOTS
#include "Passes.h.inc"
} // namespace onsoc::aes

using namespace mlir;
using namespace onsoc::aes;

namespace {

/// (Low + Middle x^64 + High x^128) / x^128. A null part is zero.
struct Unreduced {
  Value Low, Middle, High;
};

/// One half of a register.
struct Half {
  Value Of;
  bool IsUpper;
};

/// For each factor that Karatsuba's method takes, the sum of its two halves.
using HalfSums = DenseMap<Value, Half>;

} // namespace

static Value add(Emitter &B, Value X, Value Y) {
  if (X && Y)
    return XorOp::create(B, X, Y);
  return X ? X : Y;
}

/// Adds the partial products as soon as they exist, to keep few alive.
static Unreduced addProduct(Emitter &B, Unreduced Sum, Value X, Value Y,
                            const HalfSums &Sums) {
  auto Multiply = [&](bool UpperOfX, bool UpperOfY) -> Value {
    return CarrylessMultiplyOp::create(B, X, Y, UpperOfX, UpperOfY);
  };
  if (auto [OfY, IsUpper] = Sums.lookup(Y); OfY) {
    Value OfX = add(B, X, ShuffleOp::create(B, X, {1, 0}));
    Sum.Middle = add(B, Sum.Middle,
                     CarrylessMultiplyOp::create(B, OfX, OfY, false, IsUpper));
  } else if (X != Y) { // In a square, these two cancel.
    Sum.Middle = add(B, Sum.Middle, Multiply(true, false));
    Sum.Middle = add(B, Sum.Middle, Multiply(false, true));
  }
  // The last can take the register of X. Zen 5 is faster with them adjacent.
  Value Low = Multiply(false, false);
  Value High = Multiply(true, true);
  Sum.Low = add(B, Sum.Low, Low);
  Sum.High = add(B, Sum.High, High);
  return Sum;
}

/// Montgomery's reduction, 64 bits at a time. Each step multiplies the lowest
/// 64 by the terms x^121, x^126 and x^127 over x^64.
static Value reduce(Emitter &B, Unreduced Sum) {
  auto Fold = [&](Value Lower, Value Upper) {
    constexpr auto Terms = int64_t(0xc2ULL << 56);
    Value Product = CarrylessMultiplyOp::create(
        B, Lower, makeConstant(B, Lower, {Terms, 0}), false, false);
    Value Swapped = ShuffleOp::create(B, Lower, {1, 0});
    return add(B, add(B, Upper, Swapped), Product);
  };
  return Fold(Fold(Sum.Low, Sum.Middle), Sum.High);
}

/// Both steps at once. The first changes only bits that the second's left
/// shifts drop.
static Value reduceByShifts(Emitter &B, Unreduced Sum) {
  auto AddShifted = [&](Value Total, ShiftKind Kind, Value X) {
    for (unsigned Power : {57, 62, 63}) {
      unsigned Amount = Kind == ShiftKind::Left ? Power : 64 - Power;
      Total = add(B, Total, ShiftOp::create(B, Kind, X, Amount, 64));
    }
    return Total;
  };
  auto LowWith = [&](Value Middle) {
    return Middle ? add(B, Sum.Low, ShuffleOp::create(B, Middle, {-1, 0}))
                  : Sum.Low;
  };
  Value Middle = AddShifted(Sum.Middle, ShiftKind::Left, LowWith(Sum.Middle));
  Value Low = LowWith(Middle);
  Value High = add(B, Sum.High, ShuffleOp::create(B, Middle, {1, -1}));
  return AddShifted(add(B, High, Low), ShiftKind::Right, Low);
}

/// The addition that is the only use of \p Term, if there is one.
static XorOp findOnlySum(Value Term) {
  if (!Term.hasOneUse() ||
      Term.user_begin()->getBlock() != Term.getParentBlock())
    return {};
  return dyn_cast<XorOp>(*Term.user_begin());
}

/// \p First, and the chain of additions that it starts, each after its product.
static SmallVector<Operation *> findChain(DotOp First) {
  SmallVector<Operation *> Chain{First};
  while (XorOp Next = findOnlySum(Chain.back()->getResult(0))) {
    Value Total = Chain.back()->getResult(0);
    Value Term = Next.getLhs() == Total ? Next.getRhs() : Next.getLhs();
    if (auto Dot = Term.getDefiningOp<DotOp>(); Dot && findOnlySum(Dot))
      Chain.push_back(Dot);
    Chain.push_back(Next);
  }
  return Chain;
}

/// Emitted before a loop that only hashes, two to a register. Empty elsewhere.
static HalfSums addHalves(ArrayRef<Operation *> Chain) {
  auto Loop = dyn_cast<scf::ForOp>(Chain.front()->getParentOp());
  SmallVector<Value> Powers;
  for (Operation *Op : Chain)
    if (auto Dot = dyn_cast<DotOp>(Op))
      Powers.push_back(Dot.getRhs());
  if (!Loop || !Loop.getOps<RoundOp>().empty() || Powers.size() % 2 ||
      !llvm::all_of(Powers, [&](Value Each) {
        return Loop.isDefinedOutsideOfLoop(Each);
      }))
    return HalfSums();
  Emitter B(Loop.getLoc(), Loop);
  HalfSums Sums;
  for (ValueRange Left = Powers; !Left.empty(); Left = Left.drop_front(2)) {
    Value Lower = ShuffleOp::create(B, Left.take_front(2), {0, 2});
    Value Both =
        add(B, Lower, ShuffleOp::create(B, Left.take_front(2), {1, 3}));
    Sums[Left[0]] = {Both, false};
    Sums[Left[1]] = {Both, true};
  }
  return Sums;
}

/// Replaces \p Chain, with one reduction for all of its products.
static void expandSum(const Backend &Target, ArrayRef<Operation *> Chain) {
  HalfSums Sums = Target.hashesByKaratsuba() ? addHalves(Chain) : HalfSums();
  auto First = cast<DotOp>(Chain.front());
  Emitter B(First.getLoc(), First);
  Unreduced Sum = addProduct(B, {}, First.getLhs(), First.getRhs(), Sums);
  Value Total = First;
  for (Operation *Op : Chain) {
    auto Next = dyn_cast<XorOp>(Op);
    if (!Next)
      continue;
    B.setInsertionPoint(Next);
    Value Term = Next.getLhs() == Total ? Next.getRhs() : Next.getLhs();
    if (auto Dot = Term.getDefiningOp<DotOp>();
        llvm::is_contained(Chain, Dot)) {
      Sum = addProduct(B, Sum, Dot.getLhs(), Dot.getRhs(), Sums);
    } else {
      Sum.High = add(B, Sum.High, Term);
      if (!Sums.empty())
        Sum.Middle = add(B, Sum.Middle, Term);
    }
    Total = Next;
  }
  // Karatsuba's middle term still has the other two in it.
  if (!Sums.empty())
    Sum.Middle = add(B, add(B, Sum.Middle, Sum.High), Sum.Low);
  bool ByShifts = !Sums.empty() && Target.reducesByShifts();
  Total.replaceAllUsesWith(ByShifts ? reduceByShifts(B, Sum) : reduce(B, Sum));
  for (Operation *Op : llvm::reverse(Chain))
    Op->erase();
}

using Values = SmallVector<Value, 3>;

static Values repeat(Emitter &B, unsigned Count, const Values &Initial,
                     function_ref<Values(Emitter &, const Values &)> Step) {
  auto Body = [&](OpBuilder &Nested, Location Loc, Value, ValueRange Old) {
    Emitter Inside(Loc, Nested);
    scf::YieldOp::create(Inside, Step(Inside, Old));
  };
  return Values(scf::ForOp::create(B, makeIndex(B, 0), makeIndex(B, Count),
                                   makeIndex(B, 1), Initial, Body)
                    .getResults());
}

/// Long multiplication. The product's lower half moves in as \p X moves out.
static Value multiplyByBytes(Emitter &B, Value X, Value Y) {
  Value EvenThenOdd = ShuffleOp::create(
      B, Y, {0, 2, 4, 6, 8, 10, 12, 14, 1, 3, 5, 7, 9, 11, 13, 15});
  auto Down = to_vector(llvm::seq_inclusive<int64_t>(1, BlockSize));
  auto DownToZero = Down;
  DownToZero.back() = -1;
  enum : uint8_t { Low, High };
  auto TakeByte = [&](Emitter &At, const Values &Old) -> Values {
    Value Byte =
        ShuffleOp::create(At, Old[Low], SmallVector<int64_t>(BlockSize, 0));
    Value Sum = add(At, Old[High],
                    MultiplyBytesOp::create(At, Byte, EvenThenOdd, false));
    Value Odd = MultiplyBytesOp::create(At, Byte, EvenThenOdd, true);
    Value Rest = ShuffleOp::create(At, Sum, DownToZero);
    return {ShuffleOp::create(At, {Old[Low], Sum}, Down), add(At, Rest, Odd)};
  };
  Values Product = repeat(B, BlockSize, {X, makeConstant(B, X, {0})}, TakeByte);
  return reduceByShifts(B, {Product[Low], {}, Product[High]});
}

static Value divideByX(Emitter &B, Value Input) {
  Value Lowest = ShiftOp::create(B, ShiftKind::Left, Input, 31, 32);
  Value Masks = ShiftOp::create(B, ShiftKind::SignedRight, Lowest, 31, 32);
  Value Moved = ShuffleOp::create(B, Masks, {0, 2, 0, 0});
  Value Carries = AndOp::create(
      B, Moved, makeConstant(B, Input, {0, 0x80000000, 0, 0xe1000000}));
  return add(B, ShiftOp::create(B, ShiftKind::Right, Input, 1, 64), Carries);
}

/// Adds \p Y / x, \p Y / x^2 and so on, masked by the bits of \p X from the
/// top.
static Value multiplyByBits(Emitter &B, Value X, Value Y) {
  enum : uint8_t { Sum, Bits, Term };
  auto TakeBit = [](Emitter &At, const Values &Old) -> Values {
    Value Signs =
        ShiftOp::create(At, ShiftKind::SignedRight, Old[Bits], 31, 32);
    Value Next = divideByX(At, Old[Term]);
    return {add(At, Old[Sum], AndOp::create(At, Signs, Next)),
            ShiftOp::create(At, ShiftKind::Left, Old[Bits], 1, 32), Next};
  };
  auto TakeWord = [&](Emitter &At, const Values &Old) -> Values {
    Value Word = ShuffleOp::create(At, Old[Bits], {3, 3, 3, 3});
    Values New = repeat(At, 32, {Old[Sum], Word, Old[Term]}, TakeBit);
    return {New[Sum], ShuffleOp::create(At, Old[Bits], {3, 0, 1, 2}),
            New[Term]};
  };
  return repeat(B, 4, {makeConstant(B, X, {0}), X, Y}, TakeWord)[Sum];
}

namespace {

struct ExpandDots : onsoc::aes::impl::ExpandDotsBase<ExpandDots> {
  void runOnOperation() override {
    const Backend *Target = getBackend(getOperation());
    if (!Target)
      return signalPassFailure();
    DenseSet<Operation *> Expanded;
    for (DotOp Dot : collect<DotOp>(getOperation())) {
      if (!Target->hasCarrylessMultiply()) {
        Emitter B(Dot.getLoc(), Dot);
        auto *Multiply =
            Target->multipliesBytes() ? multiplyByBytes : multiplyByBits;
        replace(Dot, Multiply(B, Dot.getLhs(), Dot.getRhs()));
      } else if (!Expanded.contains(Dot)) {
        SmallVector<Operation *> Chain = findChain(Dot);
        Expanded.insert_range(Chain);
        expandSum(*Target, Chain);
      }
    }
  }
};

} // namespace
