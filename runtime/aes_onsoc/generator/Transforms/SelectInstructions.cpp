//===- SelectInstructions.cpp - One operation for each instruction --------===//

#include "runtime/aes_onsoc/generator/Passes.h"

namespace onsoc::aes {
#define GEN_PASS_DEF_SELECTINSTRUCTIONS
#include "Passes.h.inc"
} // namespace onsoc::aes

using namespace mlir;
using namespace onsoc::aes;

/// Whether this shifts or rotates the whole lane, which needs no mask.
static bool isSlide(ArrayRef<int64_t> Pattern) {
  int64_t Size = Pattern.size();
  auto Moves = [&](int64_t Distance, bool Wraps) {
    return llvm::all_of(llvm::seq(Size), [&](int64_t To) {
      int64_t From = Wraps ? (To + Distance) % Size : To + Distance;
      return Pattern[To] == (From >= 0 && From < Size ? From : -1);
    });
  };
  return llvm::any_of(llvm::seq(-Size, Size), [&](int64_t Distance) {
    return Moves(Distance, false) || (Distance > 0 && Moves(Distance, true));
  });
}

/// Whether it duplicates one element, or exchanges neighbours.
static bool isNeonInstruction(ArrayRef<int64_t> Pattern) {
  return llvm::all_equal(Pattern) ||
         llvm::all_of(llvm::enumerate(Pattern), [](auto Each) {
           return Each.value() == int64_t(Each.index() ^ 1);
         });
}

/// Makes a shuffle's mask an explicit load. LLVM would hoist an implicit one,
/// and so keep a register for it.
static void exposeMask(const Backend &Target, ShuffleOp Shuffle) {
  ArrayRef<int64_t> Pattern = Shuffle.getPattern();
  if (Shuffle.getInputs().size() != 1 || Pattern.size() <= 4 ||
      isSlide(Pattern) || (Target.has("neon") && isNeonInstruction(Pattern)))
    return;
  unsigned Size = BlockSize / Pattern.size();
  SmallVector<int64_t, BlockSize> Mask;
  for (int64_t From : Pattern)
    for (unsigned Byte = 0; Byte != Size; ++Byte)
      Mask.push_back(From < 0 ? -1 : From * Size + Byte);
  Emitter B(Shuffle.getLoc(), Shuffle);
  Value Input = Shuffle.getInputs().front();
  replace(Shuffle,
          LookupOp::create(B, Input, makeConstant(B, Input, Mask)).getResult());
}

/// Adds to a last round's key what would be added to its result. The result
/// is then ready a step sooner.
static void foldIntoLastRound(XorOp Sum) {
  auto Round = Sum.getLhs().getDefiningOp<RoundOp>();
  if (!Round || !Round.getLast() || !Round->hasOneUse() ||
      Round->getBlock() != Sum->getBlock())
    return;
  Round->moveAfter(Sum);
  Sum.replaceAllUsesWith(Round.getResult());
  Sum.getLhsMutable().set(Round.getKey());
  Round.getKeyMutable().set(Sum);
}

/// Tweaks and hashes, which multiply, take the registers that are left over.
static bool hasRoom(scf::ForOp Loop) {
  return Loop.getOps<CarrylessMultiplyOp>().empty();
}

/// Moves what does not depend on a batch's rounds before them. The next batch
/// can then start while they last, and they have the ports to themselves.
static void workAhead(const Backend &Target, scf::ForOp Loop) {
  auto Rounds = Loop.getOps<RoundOp>();
  if (Rounds.empty() || getLanes(*Rounds.begin()) != Target.Lanes)
    return;
  // It takes a register for each in flight, which an outer loop may be using.
  if (Loop->getParentOfType<LoopLikeOpInterface>())
    return;
  Operation *First = *Rounds.begin();
  auto IsReady = [&](Value Operand) {
    Operation *Source = Operand.getDefiningOp();
    return !Source || Source->getBlock() != First->getBlock() ||
           Source->isBeforeInBlock(First);
  };
  bool LoadsEarly = hasRoom(Loop);
  for (Operation &Op : llvm::make_early_inc_range(
           llvm::make_range(First->getIterator(), Loop.getBody()->end()))) {
    LoadsEarly &= !isa<StoreOp>(Op);
    bool Moves = isa<LoadOp>(Op)
                     ? LoadsEarly
                     : Op.hasTrait<Lanewise>() && !isa<RoundOp, OpaqueOp>(Op);
    if (Moves && llvm::all_of(Op.getOperands(), IsReady))
      Op.moveBefore(First);
  }
}

/// Unpacks both round keys of a register at once, so that shuffles interrupt
/// the rounds half as often. The plan has two registers of workspace for that.
static void unpackTogether(scf::ForOp Loop) {
  if (!hasRoom(Loop))
    return;
  DenseMap<Value, LanesOp> FirstOfPair;
  for (LanesOp Unpack : to_vector(Loop.getOps<LanesOp>())) {
    Value Pair = Unpack.getInputs().front();
    if (Unpack.getInputs().size() != 1 || getLanes(Unpack) == 1 ||
        !Loop.isDefinedOutsideOfLoop(Pair))
      continue;
    if (auto [First, IsNew] = FirstOfPair.try_emplace(Pair, Unpack); !IsNew)
      Unpack->moveAfter(First->second);
  }
}

/// Regroups (A + shuffle) + constant, so that the constant is added during the
/// shuffle. That takes one addition out of the key schedule's longest chain.
static void addRoundConstantEarly(RoundConstantOp Constant) {
  auto Outer = Constant->hasOneUse() ? dyn_cast<XorOp>(*Constant->user_begin())
                                     : XorOp();
  auto Inner = Outer ? Outer.getLhs().getDefiningOp<XorOp>() : XorOp();
  if (!Inner || !Inner->hasOneUse() || Inner->getBlock() != Outer->getBlock() ||
      !Inner.getRhs().getDefiningOp<ShuffleOp>())
    return;
  Inner->moveBefore(Outer);
  Outer.getRhsMutable().set(Inner.getRhs());
  Inner.getRhsMutable().set(Constant);
}

/// 32 registers mostly leave room, and a barrier would prevent three-way XORs.
/// A hash's sums are too long for it on AArch64, which has none to prevent, and
/// in a loop that also holds a batch of states.
static bool isShortOfRegisters(const Backend &Target, XorOp Sum) {
  if (Target.Registers <= 16)
    return true;
  auto Loop = dyn_cast<scf::ForOp>(Sum->getParentOp());
  return Sum.getRhs().getDefiningOp<CarrylessMultiplyOp>() &&
         (Target.Arch == Architecture::AArch64 ||
          (Loop && !Loop.getOps<RoundOp>().empty()));
}

/// Stops LLVM from reassociating a chain of XORs, which adds register pressure.
static void fixGrouping(XorOp Sum) {
  if (!Sum->hasOneUse() || !isa<XorOp>(*Sum->user_begin()) ||
      isa<CircuitOp>(Sum->getParentOp()))
    return;
  Emitter B(Sum.getLoc(), Sum.getContext());
  B.setInsertionPointAfter(Sum);
  auto Copy = OpaqueOp::create(B, Sum);
  Sum.getResult().replaceAllUsesExcept(Copy, Copy);
}

namespace {

struct SelectInstructions
    : onsoc::aes::impl::SelectInstructionsBase<SelectInstructions> {
  void runOnOperation() override {
    const Backend *Target = getBackend(getOperation());
    if (!Target)
      return signalPassFailure();
    for (ShuffleOp Shuffle : collect<ShuffleOp>(getOperation()))
      exposeMask(*Target, Shuffle);
    // Only x86's round instructions add the key last.
    if (Target->Arch == Architecture::X86)
      for (XorOp Sum : collect<XorOp>(getOperation()))
        foldIntoLastRound(Sum);
    for (scf::ForOp Loop : collect<scf::ForOp>(getOperation())) {
      if (Target->worksAhead())
        workAhead(*Target, Loop);
      unpackTogether(Loop);
    }
    // Elsewhere the constant would need one more register.
    if (Target->has("avx"))
      for (RoundConstantOp Constant : collect<RoundConstantOp>(getOperation()))
        addRoundConstantEarly(Constant);
    for (XorOp Sum : collect<XorOp>(getOperation()))
      if (isShortOfRegisters(*Target, Sum))
        fixGrouping(Sum);
  }
};

} // namespace
