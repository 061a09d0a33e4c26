//===- ExpandTweaks.cpp - Multiply by powers of x -------------------------===//
//
// Vector shifts stop at 64 bits. So a product is each half shifted, plus two
// carries: the lower half's into the upper, and the upper half's, multiplied
// by the field's polynomial, into the lower.
//
//===----------------------------------------------------------------------===//

#include "runtime/aes_onsoc/generator/Passes.h"
#include "runtime/aes_onsoc/generator/Transforms/LoopShape.h"

#include "llvm/ADT/MapVector.h"

namespace onsoc::aes {
#define GEN_PASS_DEF_EXPANDTWEAKS
#include "Passes.h.inc"
} // namespace onsoc::aes

using namespace mlir;
using namespace onsoc::aes;

/// x^128 = x^7 + x^2 + x + 1.
static constexpr int64_t Polynomial = 0x87;

static Value addCarries(Emitter &B, Value Tweak, unsigned Power,
                        Value Carries) {
  Value Halves = ShiftOp::create(B, ShiftKind::Left, Tweak, Power, 64);
  return XorOp::create(B, Halves, Carries);
}

static Value reduce(Emitter &B, Value Overflow, bool Upper) {
  return CarrylessMultiplyOp::create(B, Overflow,
                                     makeConstant(B, Overflow, {Polynomial, 0}),
                                     Upper, /*upper_of_rhs=*/false);
}

static Value timesX(Emitter &B, Value Tweak) {
  Value Tops = ShuffleOp::create(B, Tweak, {3, 0, 1, 2});
  Value Masks = ShiftOp::create(B, ShiftKind::SignedRight, Tops, 31, 32);
  Value Carries =
      AndOp::create(B, Masks, makeConstant(B, Tweak, {Polynomial, 1}));
  return addCarries(B, Tweak, 1, Carries);
}

/// Moves the bytes up, or down if \p Distance is negative.
static Value slideBytes(Emitter &B, Value Input, int Distance) {
  SmallVector<int64_t, BlockSize> Pattern;
  for (int From : llvm::seq<int>(-Distance, BlockSize - Distance))
    Pattern.push_back(From >= 0 && From < int(BlockSize) ? From : -1);
  return ShuffleOp::create(B, Input, Pattern);
}

static Value timesPowerOfX(Emitter &B, Value Tweak, unsigned Power) {
  if (Power % 8 == 0) {
    int Bytes = Power / 8;
    Value Reduced =
        reduce(B, slideBytes(B, Tweak, Bytes - int(BlockSize)), false);
    return XorOp::create(B, slideBytes(B, Tweak, Bytes), Reduced);
  }
  Value Overflow = ShiftOp::create(B, ShiftKind::Right, Tweak, 64 - Power, 64);
  Value Reduced = reduce(B, Overflow, /*Upper=*/true);
  return addCarries(B, Tweak, Power,
                    XorOp::create(B, Reduced, slideBytes(B, Overflow, 8)));
}

static Value expandStagger(StaggerOp Stagger) {
  Emitter B(Stagger.getLoc(), Stagger);
  Value Tweak = Stagger.getInput();
  SmallVector<int64_t> Powers, Rests;
  for (unsigned Lane : llvm::seq(getLanes(Tweak))) {
    Powers.push_back(Stagger.getFirst() + Lane);
    Rests.push_back(32 - Powers.back());
  }
  Value Tops = ShuffleOp::create(B, Tweak, {6, 7, -1, -1, 2, 3, -1, -1});
  Value Carries = ShiftLanesOp::create(B, ShiftKind::Right, Tops, Rests);
  // Adding the carries themselves supplies the polynomial's lowest term.
  Value Reduced = CarrylessMultiplyOp::create(
      B, Carries, makeConstant(B, Tweak, {Polynomial ^ 1, 0}), false, false);
  Value Halves = ShiftLanesOp::create(B, ShiftKind::Left, Tweak, Powers);
  return XorOp::create(B, XorOp::create(B, Halves, Carries), Reduced);
}

/// Both carries for each of \p Powers, in 16 bits each: the lower halves'
/// carries in the lower half, the upper halves' in the upper.
static Value computeCarries(Emitter &B, Value Tweak,
                            ArrayRef<unsigned> Powers) {
  SmallVector<int64_t> Factors(2 * TweaksPerCarries);
  for (auto [Slot, Power] : llvm::enumerate(Powers))
    Factors[Slot] = Factors[Slot + TweaksPerCarries] = 1 << Power;
  Value Tops = ShuffleOp::create(B, Tweak, {7, 7, 7, 7, 3, 3, 3, 3});
  Value Overflow =
      MultiplyHighOp::create(B, Tops, makeConstant(B, Tweak, Factors));
  return ShuffleOp::create(B, {reduce(B, Overflow, /*Upper=*/false), Overflow},
                           {0, 3});
}

/// Expands products of one tweak with a single multiplication among them.
static void expandSharingCarries(ArrayRef<TimesXOp> Products,
                                 ArrayRef<unsigned> Powers) {
  Value Carries;
  for (TimesXOp Product : Products) {
    const unsigned *Found = llvm::find(Powers, Product.getSteps());
    Emitter B(Product.getLoc(), Product);
    if (!Carries)
      Carries = computeCarries(B, Product.getInput(), Powers);
    int64_t Slot = Found - Powers.begin();
    Value Own = ShuffleOp::create(
        B, Carries, {Slot, -1, -1, -1, Slot + TweaksPerCarries, -1, -1, -1});
    replace(Product, addCarries(B, Product.getInput(), *Found, Own));
  }
}

static void shareCarries(Operation *Root) {
  struct Group {
    SmallVector<TimesXOp> Products;
    SmallVector<unsigned> Powers;
  };
  llvm::MapVector<std::pair<Block *, Value>, SmallVector<Group, 2>> Groups;
  for (TimesXOp Product : collect<TimesXOp>(Root)) {
    unsigned Power = Product.getSteps();
    if (Power > MaxSharedPower)
      continue;
    Value Tweak = Product.getInput();
    if (auto Copy = Tweak.getDefiningOp<OpaqueOp>())
      Tweak = Copy.getInput();
    auto &OfTweak = Groups[{Product->getBlock(), Tweak}];
    Group *Home = llvm::find_if(OfTweak, [&](const Group &G) {
      return llvm::is_contained(G.Powers, Power) ||
             G.Powers.size() < TweaksPerCarries;
    });
    if (Home == OfTweak.end())
      Home = &OfTweak.emplace_back();
    Home->Products.push_back(Product);
    if (!llvm::is_contained(Home->Powers, Power))
      Home->Powers.push_back(Power);
  }
  // For fewer products, computing the carries costs more than it saves.
  for (const auto &OfTweak : llvm::make_second_range(Groups))
    for (const Group &G : OfTweak)
      if (G.Products.size() > 2)
        expandSharingCarries(G.Products, G.Powers);
}

namespace {

struct ExpandTweaks : onsoc::aes::impl::ExpandTweaksBase<ExpandTweaks> {
  void runOnOperation() override {
    const Backend *Target = getBackend(getOperation());
    if (!Target)
      return signalPassFailure();
    for (StaggerOp Stagger : collect<StaggerOp>(getOperation()))
      replace(Stagger, expandStagger(Stagger));
    if (Target->canJumpTweaks())
      shareCarries(getOperation());
    for (TimesXOp Product : collect<TimesXOp>(getOperation())) {
      Emitter B(Product.getLoc(), Product);
      Value Tweak = Product.getInput();
      unsigned Power = Product.getSteps();
      if (Target->canJumpTweaks() && Power > 1)
        Tweak = timesPowerOfX(B, Tweak, Power);
      else
        for (unsigned Done = 0; Done != Power; ++Done)
          Tweak = timesX(B, Tweak);
      replace(Product, Tweak);
    }
  }
};

} // namespace
