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

} // namespace

static Value add(Emitter &B, Value X, Value Y) {
  if (X && Y)
    return XorOp::create(B, X, Y);
  return X ? X : Y;
}

/// Adds each partial product as soon as it exists, to keep few alive.
static Unreduced addProduct(Emitter &B, Unreduced Sum, Value X, Value Y) {
  auto Add = [&](Value &Part, bool UpperOfX, bool UpperOfY) {
    Part =
        add(B, Part, CarrylessMultiplyOp::create(B, X, Y, UpperOfX, UpperOfY));
  };
  Add(Sum.Middle, true, false);
  Add(Sum.Middle, false, true);
  Add(Sum.Low, false, false);
  Add(Sum.High, true, true);
  return Sum;
}

/// Montgomery's reduction, 64 bits at a time.
static Value reduce(Emitter &B, Unreduced Sum) {
  // The terms x^121, x^126 and x^127, over x^64.
  constexpr auto Terms = int64_t(0xc2ULL << 56);
  auto Fold = [&](Value Lower, Value Upper) {
    Value Product = CarrylessMultiplyOp::create(
        B, Lower, makeConstant(B, Lower, {Terms, 0}), false, false);
    Value Swapped = ShuffleOp::create(B, Lower, {1, 0});
    return add(B, add(B, Upper, Swapped), Product);
  };
  return Fold(Fold(Sum.Low, Sum.Middle), Sum.High);
}

/// The addition that is the only use of \p Term, if there is one.
static XorOp findOnlySum(Value Term) {
  if (!Term.hasOneUse() ||
      Term.user_begin()->getBlock() != Term.getParentBlock())
    return {};
  return dyn_cast<XorOp>(*Term.user_begin());
}

/// Expands \p First and the chain of additions that it starts, with one
/// reduction for all of their products. Adds those to \p Expanded.
static void expandSum(DotOp First, DenseSet<Operation *> &Expanded) {
  Emitter B(First.getLoc(), First);
  Unreduced Sum = addProduct(B, {}, First.getLhs(), First.getRhs());
  SmallVector<Operation *> Chain{First};
  Value Total = First;
  while (XorOp Next = findOnlySum(Total)) {
    B.setInsertionPoint(Next);
    Value Term = Next.getLhs() == Total ? Next.getRhs() : Next.getLhs();
    if (auto Dot = Term.getDefiningOp<DotOp>(); Dot && findOnlySum(Dot)) {
      Sum = addProduct(B, Sum, Dot.getLhs(), Dot.getRhs());
      Chain.push_back(Dot);
    } else {
      Sum.High = add(B, Sum.High, Term);
    }
    Chain.push_back(Next);
    Total = Next;
  }
  Total.replaceAllUsesWith(reduce(B, Sum));
  Expanded.insert_range(Chain);
  for (Operation *Op : llvm::reverse(Chain))
    Op->erase();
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
  using Values = SmallVector<Value, 3>;
  auto Repeat = [](Emitter &At, unsigned Count, const Values &Initial,
                   function_ref<Values(Emitter &, const Values &)> Step) {
    auto Body = [&](OpBuilder &Nested, Location Loc, Value, ValueRange Old) {
      Emitter Inside(Loc, Nested);
      scf::YieldOp::create(Inside, Step(Inside, Old));
    };
    return Values(scf::ForOp::create(At, makeIndex(At, 0), makeIndex(At, Count),
                                     makeIndex(At, 1), Initial, Body)
                      .getResults());
  };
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
    Values New = Repeat(At, 32, {Old[Sum], Word, Old[Term]}, TakeBit);
    return {New[Sum], ShuffleOp::create(At, Old[Bits], {3, 0, 1, 2}),
            New[Term]};
  };
  return Repeat(B, 4, {makeConstant(B, X, {0}), X, Y}, TakeWord)[Sum];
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
        replace(Dot, multiplyByBits(B, Dot.getLhs(), Dot.getRhs()));
      } else if (!Expanded.contains(Dot)) {
        expandSum(Dot, Expanded);
      }
    }
  }
};

} // namespace
