//===- LoopShape.cpp - Recognise loops that can be interleaved ------------===//

#include "runtime/aes_onsoc/generator/Transforms/LoopShape.h"

using namespace mlir;
using namespace onsoc::aes;

/// Whether \p Op can be vectorised across blocks, given that all their loads
/// come before all their stores.
static bool canInterleave(ForBlocksOp Loop, Operation &Op, bool HasStored) {
  for (Value Operand : Op.getOperands())
    if (isa<SecretType>(Operand.getType()) &&
        (Operand.getParentBlock() != &Loop.getBody() || getLanes(Operand) != 1))
      return false;
  if (isa<RoundsOp, StoreOp, HashOp>(Op) &&
      llvm::is_contained(Op.getOperands(), Loop.getCarried()))
    return false;
  if (auto Load = dyn_cast<LoadOp>(Op))
    return Load.getOffset() == Loop.getOffset() && !Load.getByte() &&
           !HasStored;
  if (auto Store = dyn_cast<StoreOp>(Op))
    return Store.getOffset() == Loop.getOffset() && !Store.getByte();
  return isa<RoundsOp, HashOp, YieldOp>(Op) || Op.hasTrait<Lanewise>();
}

static Chain classifyChain(ForBlocksOp Loop, Operation *Next) {
  if (!Loop.getCarried())
    return Chain::None;
  if (isa_and_nonnull<LoadOp>(Next))
    return Chain::PreviousInput;
  auto StepsByOne = [&](auto Step) {
    return Step && Step.getInput() == Loop.getCarried() &&
           Step.getSteps() == 1 && Step->hasOneUse();
  };
  if (StepsByOne(dyn_cast_or_null<CountOp>(Next)))
    return Chain::Counter;
  if (StepsByOne(dyn_cast_or_null<TimesXOp>(Next)))
    return Chain::Tweak;
  return Chain::Serial;
}

LoopShape LoopShape::of(ForBlocksOp Loop) {
  LoopShape Shape;
  Block &Body = Loop.getBody();
  if (Value Yielded = cast<YieldOp>(Body.back()).getValue())
    Shape.Next = Yielded.getDefiningOp();
  auto Ciphers = Body.getOps<RoundsOp>();
  if (llvm::hasSingleElement(Ciphers))
    Shape.Rounds = *Ciphers.begin();
  else if (!Ciphers.empty())
    return Shape;

  bool HasStored = false;
  for (Operation &Op : Body) {
    if (!canInterleave(Loop, Op, HasStored))
      return Shape;
    HasStored |= isa<StoreOp>(Op);
  }
  Shape.Kind = classifyChain(Loop, Shape.Next);
  return Shape;
}
