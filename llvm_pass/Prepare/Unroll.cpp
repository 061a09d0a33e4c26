//===- Unroll.cpp - Loops that index secret locals ------------------------===//

#include "llvm_pass/Prepare/Unroll.h"
#include "llvm_pass/Prepare/Peel.h"
#include "llvm_pass/Prepare/Steps.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/Analysis/AssumptionCache.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/OptimizationRemarkEmitter.h"
#include "llvm/Analysis/ScalarEvolution.h"
#include "llvm/Analysis/TargetTransformInfo.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/Transforms/Utils/LoopSimplify.h"
#include "llvm/Transforms/Utils/LoopUtils.h"
#include "llvm/Transforms/Utils/UnrollLoop.h"

using namespace llvm;
using namespace onsoc;

/// A loop that would grow past this many instructions stays, and its indexes
/// are dealt with at run time.
static constexpr uint64_t LargestUnrolledLoop = 40000;
/// One that stays under this is unrolled for speed, whatever it indexes.
static constexpr uint64_t ShortLoop = 400;

/// The loops whose counters flow into an address in a secret local, or into the
/// trip count of such a loop.
static SmallPtrSet<Loop *, 8> findIndexingLoops(Function &F, const Secrecy &S,
                                                const LoopInfo &LI) {
  auto IsSplittable = [&](AllocaInst *Local) {
    std::optional<TypeSize> Size = Local->getAllocationSize(F.getDataLayout());
    return S.holdsSecret(Local) && Size && *Size <= LargestSplitLocal;
  };
  // Each value is paired with the block whose address or exit depends on it.
  SetVector<std::pair<Value *, BasicBlock *>> Inputs;
  for (Instruction &I : instructions(F)) {
    if (!I.mayReadOrWriteMemory() || !LI.getLoopFor(I.getParent()))
      continue;
    for (Value *Operand : I.operands())
      if (any_of(S.factsOf(Operand).Locals, IsSplittable)) {
        Inputs.insert({Operand, I.getParent()});
        if (auto *Operation = dyn_cast<MemIntrinsic>(&I))
          Inputs.insert({Operation->getLength(), I.getParent()});
      }
  }

  SmallPtrSet<Loop *, 8> Loops;
  for (unsigned Next = 0; Next < Inputs.size(); ++Next) {
    auto [Input, Site] = Inputs[Next];
    auto *I = dyn_cast<Instruction>(Input);
    if (!I || S.isSecret(I))
      continue;
    for (Value *Operand : I->operands())
      Inputs.insert({Operand, Site});
    Loop *L = LI.getLoopFor(I->getParent());
    if (!isa<PHINode>(I) || !L || L->getHeader() != I->getParent() ||
        !L->contains(Site) || !Loops.insert(L).second)
      continue;
    SmallVector<BasicBlock *> Exiting;
    L->getExitingBlocks(Exiting);
    for (BasicBlock *BB : Exiting)
      Inputs.insert({BB->getTerminator(), BB});
  }
  return Loops;
}

static uint64_t sizeOf(const Loop &L) {
  uint64_t Size = 0;
  for (const BasicBlock *BB : L.blocks())
    Size += BB->size();
  return Size;
}

/// How often \p L runs if no early exit is taken; 0 if that is not a constant.
static unsigned tripCountOf(Loop &L, ScalarEvolution &SE) {
  SmallVector<BasicBlock *> Exiting;
  L.getExitingBlocks(Exiting);
  if (none_of(Exiting, [&](BasicBlock *BB) {
        return SE.getSmallConstantTripCount(&L, BB);
      }))
    return 0;
  return SE.getSmallConstantMaxTripCount(&L);
}

bool onsoc::unrollFully(Loop &L, uint64_t Limit, FunctionAnalysisManager &FAM) {
  if (sizeOf(L) > Limit)
    return false;
  Function &F = *L.getHeader()->getParent();
  auto &SE = FAM.getResult<ScalarEvolutionAnalysis>(F);
  const unsigned Trips = tripCountOf(L, SE);
  if (!Trips || Trips * sizeOf(L) > Limit)
    return false;
  auto &LI = FAM.getResult<LoopAnalysis>(F);
  auto &DT = FAM.getResult<DominatorTreeAnalysis>(F);
  auto &AC = FAM.getResult<AssumptionAnalysis>(F);
  simplifyLoop(&L, &DT, &LI, &SE, &AC, nullptr, /*PreserveLCSSA=*/false);
  formLCSSARecursively(L, DT, &LI, &SE);
  OptimizationRemarkEmitter Remarks(&F, /*BFI=*/nullptr);
  UnrollLoopOptions Options{};
  Options.Count = Trips;
  Options.Force = true;
  Options.ForgetAllSCEV = true; // Far cheaper than forgetting loop by loop.
  return UnrollLoop(&L, Options, &LI, &SE, &DT, &AC,
                    &FAM.getResult<TargetIRAnalysis>(F), &Remarks,
                    /*PreserveLCSSA=*/false) == LoopUnrollResult::FullyUnrolled;
}

/// A loop that only fills locals with public data mostly folds away once it is
/// unrolled, so it may be longer. Rust zeroes its generic arrays that way.
static uint64_t limitForSpeed(const Loop &L, const Secrecy &S) {
  auto OnlyFillsLocals = [&](const Instruction &I) {
    if (const Value *Pointer = getLoadStorePointerOperand(&I)) {
      const Facts Place = S.factsOf(Pointer);
      return !Place.Regions && !S.leadsToSecretLocal(Pointer);
    }
    return !S.isSecret(&I) && !isRealCall(I);
  };
  return all_of(L.blocks(),
                [&](BasicBlock *BB) { return all_of(*BB, OnlyFillsLocals); })
             ? 4 * ShortLoop
             : ShortLoop;
}

bool onsoc::unrollLoops(Function &F, const Secrecy &S,
                        FunctionAnalysisManager &FAM) {
  FAM.invalidate(F, PreservedAnalyses::none());
  auto &LI = FAM.getResult<LoopAnalysis>(F);
  const SmallPtrSet<Loop *, 8> Indexing = findIndexingLoops(F, S, LI);
  SmallPtrSet<const Loop *, 8> Outdated;
  bool Changed = false;
  // Inner loops first. An outer one waits until they have been simplified.
  const auto Preorder = LI.getLoopsInPreorder();
  for (Loop *L : reverse(Preorder)) {
    const bool IsOptional = !Indexing.contains(L);
    if (Outdated.contains(L) ||
        (IsOptional &&
         (!L->isInnermost() || hasUnrollTransformation(L) & TM_Disable)))
      continue;
    Loop *Outer = L->getParentLoop();
    if (!unrollFully(
            *L, IsOptional ? limitForSpeed(*L, S) : LargestUnrolledLoop, FAM))
      continue;
    for (; Outer; Outer = Outer->getParentLoop())
      Outdated.insert(Outer);
    Changed = true;
    // Counting is slow, and short loops cannot multiply the size by much.
    if (!IsOptional && F.getInstructionCount() > LargestFunction)
      break;
  }
  return Changed || any_of(reverse(Preorder), [&](Loop *L) {
           return Indexing.contains(L) &&
                  peelAllIterations(*L, LargestUnrolledLoop, FAM);
         });
}
