//===- Peel.cpp - Unrolling a loop over an iterator -----------------------===//

#include "llvm_pass/Prepare/Peel.h"
#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/Analysis/AssumptionCache.h"
#include "llvm/Analysis/ConstantFolding.h"
#include "llvm/Analysis/InstructionSimplify.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/ScalarEvolution.h"
#include "llvm/IR/Dominators.h"
#include "llvm/Transforms/Utils/Local.h"
#include "llvm/Transforms/Utils/LoopPeel.h"
#include "llvm/Transforms/Utils/LoopSimplify.h"
#include "llvm/Transforms/Utils/LoopUtils.h"

using namespace llvm;
using namespace onsoc;

static constexpr const char *Peeled = "onsoc.loop.peeled";
/// How far apart the addresses are that stand in for unknown pointers.
static constexpr uint64_t ObjectSpacing = 1 << 20;

namespace {

/// Runs the instructions of a loop whose operands are constant. Peeling is
/// correct for any count, so this may guess.
class DryRun {
public:
  explicit DryRun(const Loop &L) : L(L), DL(L.getHeader()->getDataLayout()) {}

  /// How often the header runs; 0 if that is unknown, or if the iterations
  /// would have more than \p Limit instructions.
  unsigned countTrips(uint64_t Limit);

private:
  Constant *valueOf(Value *V);
  Constant *evaluate(Instruction &I);
  void run(BasicBlock &BB, const BasicBlock *From);
  BasicBlock *successorOf(BasicBlock &BB);

  const Loop &L;
  const DataLayout &DL;
  /// Null for a value that is unknown.
  DenseMap<const Value *, Constant *> Values;
  uint64_t Objects = 0;
};

} // namespace

Constant *DryRun::valueOf(Value *V) {
  if (isa<ConstantData>(V))
    return isa<UndefValue>(V) ? nullptr : cast<Constant>(V);
  auto *I = dyn_cast<Instruction>(V);
  if (Values.contains(V) || (I && L.contains(I)))
    return Values.lookup(V);
  Constant *Found = nullptr;
  if (isa_and_present<GetElementPtrInst>(I))
    Found = evaluate(*I);
  if (!Found && V->getType()->isPointerTy())
    Found = ConstantExpr::getIntToPtr(
        ConstantInt::get(DL.getIntPtrType(V->getType()),
                         ++Objects * ObjectSpacing, /*IsSigned=*/false,
                         /*ImplicitTrunc=*/true),
        V->getType());
  return Values[V] = Found;
}

Constant *DryRun::evaluate(Instruction &I) {
  if (I.mayReadOrWriteMemory() || I.getType()->isVoidTy())
    return nullptr;
  if (auto *Select = dyn_cast<SelectInst>(&I))
    if (const Constant *Condition = valueOf(Select->getCondition());
        isa_and_present<ConstantInt>(Condition))
      return valueOf(Select->getOperand(Condition->isOneValue() ? 1 : 2));
  SmallVector<Constant *> Operands;
  for (Value *Operand : I.operands())
    if (!Operands.emplace_back(isa<Function>(Operand) ? cast<Constant>(Operand)
                                                      : valueOf(Operand)))
      return nullptr;
  return ConstantFoldInstOperands(&I, Operands, DL);
}

void DryRun::run(BasicBlock &BB, const BasicBlock *From) {
  SmallVector<Constant *> Incoming;
  for (PHINode &Phi : BB.phis())
    Incoming.push_back(valueOf(Phi.getIncomingValueForBlock(From)));
  for (auto [Phi, Known] : zip(BB.phis(), Incoming))
    Values[&Phi] = Known;
  for (Instruction &I : make_range(BB.getFirstNonPHIIt(), BB.end())) {
    Constant *Known = evaluate(I);
    Values[&I] = Known;
  }
}

/// Where the condition is unknown, the way that stays in the loop, or the first
/// of several.
BasicBlock *DryRun::successorOf(BasicBlock &BB) {
  Instruction *Exit = BB.getTerminator();
  if (auto *Branch = dyn_cast<BranchInst>(Exit);
      Branch && Branch->isConditional())
    if (const auto *Taken =
            dyn_cast_if_present<ConstantInt>(valueOf(Branch->getCondition())))
      return Branch->getSuccessor(Taken->isZero());
  if (auto *Switch = dyn_cast<SwitchInst>(Exit))
    if (const auto *Case =
            dyn_cast_if_present<ConstantInt>(valueOf(Switch->getCondition())))
      return Switch->findCaseValue(Case)->getCaseSuccessor();
  return *find_if(successors(&BB),
                  [&](const BasicBlock *Next) { return L.contains(Next); });
}

unsigned DryRun::countTrips(uint64_t Limit) {
  uint64_t Size = 0;
  for (const BasicBlock *BB : L.blocks())
    Size += BB->size();
  unsigned Trips = 0;
  uint64_t Steps = 0;
  for (BasicBlock *From = L.getLoopPredecessor(), *BB = L.getHeader();
       From && L.contains(BB); From = std::exchange(BB, successorOf(*BB))) {
    Trips += BB == L.getHeader();
    Steps += BB->size();
    if (std::max(Trips * Size, Steps) > Limit)
      return 0;
    run(*BB, From);
  }
  return Trips;
}

/// Each iteration's tests fold only once those of the last have, so the stock
/// passes would have to run once for each.
static void foldInOrder(Function &F) {
  const SimplifyQuery Query(F.getDataLayout());
  for (BasicBlock *BB : ReversePostOrderTraversal<Function *>(&F)) {
    if (pred_empty(BB) && !BB->isEntryBlock()) {
      changeToUnreachable(BB->getTerminator());
      continue;
    }
    for (Instruction &I : make_early_inc_range(*BB))
      if (Value *Same =
              I.use_empty() ? nullptr : simplifyInstruction(&I, Query);
          Same && Same != &I)
        I.replaceAllUsesWith(Same);
    ConstantFoldTerminator(BB);
  }
  removeUnreachableBlocks(F);
}

bool onsoc::peelAllIterations(Loop &L, uint64_t Limit,
                              FunctionAnalysisManager &FAM) {
  if (findOptionMDForLoop(&L, Peeled) || !L.isSafeToClone())
    return false;
  const unsigned Trips = DryRun(L).countTrips(Limit);
  if (!Trips)
    return false;
  Function &F = *L.getHeader()->getParent();
  auto &LI = FAM.getResult<LoopAnalysis>(F);
  auto &DT = FAM.getResult<DominatorTreeAnalysis>(F);
  auto &SE = FAM.getResult<ScalarEvolutionAnalysis>(F);
  auto &AC = FAM.getResult<AssumptionAnalysis>(F);
  simplifyLoop(&L, &DT, &LI, &SE, &AC, nullptr, /*PreserveLCSSA=*/false);
  formLCSSARecursively(L, DT, &LI, &SE);
  // If the guess is wrong, what is left of the loop stays a loop.
  addStringMetadataToLoop(&L, Peeled, 1);
  ValueToValueMapTy Map;
  if (canPeel(&L))
    peelLoop(&L, Trips, /*PeelLast=*/false, &LI, &SE, DT, &AC,
             /*PreserveLCSSA=*/false, Map);
  foldInOrder(F);
  FAM.invalidate(F, PreservedAnalyses::none());
  return true;
}
