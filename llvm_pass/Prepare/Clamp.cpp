//===- Clamp.cpp - Indexes into public locals -----------------------------===//
//
// A public array may stay on the stack, as the buffer of a context does when
// only public text goes through it. Machine code does not say where it ends, so
// the verifier must see that a store cannot reach the slots around it.
//
//===----------------------------------------------------------------------===//

#include "llvm_pass/Prepare/Steps.h"
#include "llvm/Analysis/ScalarEvolutionExpressions.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"

using namespace llvm;
using namespace onsoc;

/// Whether the code itself shows that \p Offset is at most \p Last. What limits
/// a loop of variable length may not show.
static bool isPlainlyWithin(const SCEV *Offset, uint64_t Last,
                            ScalarEvolution &SE) {
  return SE.getUnsignedRangeMax(Offset).ule(Last) &&
         !SCEVExprContains(Offset, [&](const SCEV *Part) {
           const auto *Counter = dyn_cast<SCEVAddRecExpr>(Part);
           return Counter && !SE.getSmallConstantTripCount(Counter->getLoop());
         });
}

static bool clamp(StoreInst &Store, AllocaInst &Local, ScalarEvolution &SE) {
  const DataLayout &DL = Store.getDataLayout();
  const TypeSize Stored =
      DL.getTypeStoreSize(Store.getValueOperand()->getType());
  const std::optional<TypeSize> Size = Local.getAllocationSize(DL);
  if (!Size || Size->isScalable() || Stored.isScalable() || *Size < Stored)
    return false;
  const uint64_t Last = *Size - Stored;
  Value *Pointer = Store.getPointerOperand();
  const SCEV *Offset = SE.getMinusSCEV(SE.getSCEV(Pointer), SE.getSCEV(&Local));
  if (!isa<SCEVCouldNotCompute>(Offset) && isPlainlyWithin(Offset, Last, SE))
    return false;

  IRBuilder<> B(&Store);
  Type *Index = DL.getIndexType(Local.getType());
  Value *Distance = B.CreateSub(B.CreatePtrToInt(Pointer, Index),
                                B.CreatePtrToInt(&Local, Index));
  Store.setOperand(
      StoreInst::getPointerOperandIndex(),
      B.CreateInBoundsPtrAdd(
          &Local, B.CreateBinaryIntrinsic(Intrinsic::umin, Distance,
                                          ConstantInt::get(Index, Last))));
  return true;
}

bool onsoc::clampPublicStores(Function &F, const Secrecy &S,
                              FunctionAnalysisManager &FAM) {
  FAM.invalidate(F, PreservedAnalyses::none());
  bool Changed = false;
  for (Instruction &I : instructions(F)) {
    auto *Store = dyn_cast<StoreInst>(&I);
    if (!Store)
      continue;
    const Facts Address = S.factsOf(Store->getPointerOperand());
    if (Address.Locals.size() == 1 && !Address.Origin &&
        !S.holdsSecret(Address.Locals.front()) &&
        getUnderlyingObjectAggressive(Store->getPointerOperand()) ==
            Address.Locals.front())
      Changed |= clamp(*Store, *Address.Locals.front(),
                       FAM.getResult<ScalarEvolutionAnalysis>(F));
  }
  return Changed;
}
