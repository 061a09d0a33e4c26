//===- FillLoops.cpp - Loops that fill a secret local ---------------------===//
//
// A wipe runs over a whole context byte by byte, whatever its fields are. As a
// memset it is split along the fields, which then stay apart.
//
//===----------------------------------------------------------------------===//

#include "llvm_pass/Prepare/Steps.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/ScalarEvolutionExpressions.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/Transforms/Utils/LoopSimplify.h"
#include "llvm/Transforms/Utils/LoopUtils.h"
#include "llvm/Transforms/Utils/ScalarEvolutionExpander.h"

using namespace llvm;
using namespace onsoc;

/// The store that is all that \p L does, if it puts one byte value in a secret
/// local.
static StoreInst *onlyFillIn(const Loop &L, const Secrecy &S) {
  StoreInst *Found = nullptr;
  for (BasicBlock *BB : L.blocks())
    for (Instruction &I : *BB) {
      if (!I.mayReadOrWriteMemory() && !I.mayHaveSideEffects())
        continue;
      if (Found || !isa<StoreInst>(I))
        return nullptr;
      Found = cast<StoreInst>(&I);
    }
  if (!Found || !Found->isSimple())
    return nullptr;
  const Value *Address = Found->getPointerOperand();
  return S.leadsToSecretLocal(Address) && !S.factsOf(Address).Regions &&
                 isa_and_present<ConstantInt>(isBytewiseValue(
                     Found->getValueOperand(), Found->getDataLayout()))
             ? Found
             : nullptr;
}

static bool replaceByMemset(Loop &L, StoreInst &Store,
                            FunctionAnalysisManager &FAM) {
  Function &F = *Store.getFunction();
  const DataLayout &DL = F.getDataLayout();
  auto &SE = FAM.getResult<ScalarEvolutionAnalysis>(F);
  auto &DT = FAM.getResult<DominatorTreeAnalysis>(F);
  auto &LI = FAM.getResult<LoopAnalysis>(F);
  const auto *Walk =
      dyn_cast<SCEVAddRecExpr>(SE.getSCEV(Store.getPointerOperand()));
  const BasicBlock *Exiting = L.getExitingBlock(), *Latch = L.getLoopLatch();
  if (!Walk || Walk->getLoop() != &L || !Exiting || !Latch ||
      !DT.dominates(Store.getParent(), Latch))
    return false;
  const auto *Step = dyn_cast<SCEVConstant>(Walk->getStepRecurrence(SE));
  const uint64_t Size = DL.getTypeStoreSize(Store.getValueOperand()->getType());
  const uint64_t Trips = SE.getSmallConstantTripCount(&L);
  if (!Step || Step->getAPInt().abs() != Size || !Trips)
    return false;
  // The last trip of a loop that tests first does not reach the store.
  const uint64_t Count = Trips - !DT.dominates(Store.getParent(), Exiting);
  const SCEV *Lowest = Step->getAPInt().isNegative() && Count
                           ? Walk->evaluateAtIteration(
                                 SE.getConstant(Step->getType(), Count - 1), SE)
                           : Walk->getStart();
  SCEVExpander Expander(SE, "fill");
  if (Count * Size > LargestSplitLocal || !Expander.isSafeToExpand(Lowest))
    return false;

  simplifyLoop(&L, &DT, &LI, &SE, nullptr, nullptr, /*PreserveLCSSA=*/false);
  if (!L.getLoopPreheader())
    return false;
  IRBuilder<> B(L.getLoopPreheader()->getTerminator());
  B.SetCurrentDebugLocation(Store.getDebugLoc());
  B.CreateMemSet(Expander.expandCodeFor(Lowest, nullptr, B.GetInsertPoint()),
                 isBytewiseValue(Store.getValueOperand(), DL), Count * Size,
                 Align(1));
  Store.eraseFromParent();
  if (findDefsUsedOutsideOfLoop(&L).empty() && L.getUniqueExitBlock())
    deleteDeadLoop(&L, &DT, &SE, &LI);
  return true;
}

bool onsoc::recogniseFillLoops(Function &F, const Secrecy &S,
                               FunctionAnalysisManager &FAM) {
  FAM.invalidate(F, PreservedAnalyses::none());
  bool Changed = false;
  for (Loop *L : FAM.getResult<LoopAnalysis>(F).getLoopsInPreorder())
    if (StoreInst *Store = L->isInnermost() ? onlyFillIn(*L, S) : nullptr)
      Changed |= replaceByMemset(*L, *Store, FAM);
  return Changed;
}
