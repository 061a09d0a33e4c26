//===- Unmerge.cpp - One pointer for each kind of memory ------------------===//
//
// A cipher often points its output at a local for the last block. Whether a
// store is then allowed depends on a condition elsewhere, which the verifier
// does not follow. So the code after the merge is duplicated.
//
//===----------------------------------------------------------------------===//

#include "llvm_pass/Prepare/Steps.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/Instructions.h"
#include "llvm/Transforms/Scalar/CorrelatedValuePropagation.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/Cloning.h"

using namespace llvm;
using namespace onsoc;

/// In instructions. Each merge may double a function.
static constexpr unsigned LargestToDuplicate = 10000;

/// Looks through phis, as a loop that walks over a local makes one.
static bool mayLeadBeyondLocals(const Value *Pointer) {
  SmallVector<const Value *> Objects;
  getUnderlyingObjects(Pointer, Objects);
  return !all_of(Objects, IsaPred<AllocaInst>);
}

/// The predecessors from which \p Phi gets a local, if it gets other memory
/// from the rest.
static SmallVector<BasicBlock *>
sourcesOfLocals(const PHINode &Phi,
                function_ref<bool(const AllocaInst *)> IsWanted) {
  SmallVector<BasicBlock *> Sources;
  bool HasOther = false;
  if (Phi.getType()->isPointerTy())
    for (auto [Given, From] : zip(Phi.incoming_values(), Phi.blocks())) {
      const auto *Local = dyn_cast<AllocaInst>(getUnderlyingObject(Given));
      HasOther |= !isa<Constant>(Given) && mayLeadBeyondLocals(Given);
      if (Local && IsWanted(Local) && !is_contained(Sources, From))
        Sources.push_back(From);
    }
  return HasOther ? Sources : SmallVector<BasicBlock *>();
}

static bool canDuplicate(const BasicBlock *BB) {
  return !BB->hasAddressTaken() && !BB->isEHPad() &&
         none_of(*BB, [](const Instruction &I) {
           const auto *Call = dyn_cast<CallBase>(&I);
           return I.getType()->isTokenTy() || (Call && Call->cannotDuplicate());
         });
}

/// \p Region is all that its first block dominates, so only phis use its values
/// from outside.
static void duplicateFor(BasicBlock &Predecessor,
                         ArrayRef<BasicBlock *> Region) {
  BasicBlock *Merge = Region.front();
  ValueToValueMapTy Map;
  SmallVector<BasicBlock *> Copies;
  for (BasicBlock *BB : Region) {
    Copies.push_back(CloneBasicBlock(BB, Map, "", BB->getParent()));
    Map[BB] = Copies.back();
  }
  remapInstructionsInBlocks(Copies, Map);
  for (auto [BB, Copy] : zip_equal(Region, Copies))
    for (BasicBlock *Next : successors(BB))
      if (!Map.count(Next))
        for (PHINode &Phi : Next->phis()) {
          Value *Given = Phi.getIncomingValueForBlock(BB);
          Value *Copied = Map.lookup(Given);
          Phi.addIncoming(Copied ? Copied : Given, Copy);
        }
  for (PHINode &Phi : Copies.front()->phis())
    Phi.removeIncomingValueIf(
        [&](unsigned I) { return Phi.getIncomingBlock(I) != &Predecessor; });
  Merge->removePredecessor(&Predecessor, /*KeepOneInputPHIs=*/true);
  Predecessor.getTerminator()->replaceSuccessorWith(Merge, Copies.front());
}

bool onsoc::unmergeLocals(Function &F, FunctionAnalysisManager &FAM,
                          function_ref<bool(const AllocaInst *)> IsWanted) {
  for (BasicBlock &Merge : F)
    for (const PHINode &Phi : Merge.phis()) {
      const SmallVector<BasicBlock *> Sources = sourcesOfLocals(Phi, IsWanted);
      if (Sources.empty() || F.getInstructionCount() > LargestToDuplicate)
        continue;
      SmallVector<BasicBlock *> Region;
      DominatorTree(F).getDescendants(&Merge, Region);
      const bool IsLoopHeader =
          any_of(predecessors(&Merge),
                 [&](BasicBlock *From) { return is_contained(Region, From); });
      if (Region.empty() || IsLoopHeader || !all_of(Region, canDuplicate))
        continue;
      duplicateFor(*SplitBlockPredecessors(&Merge, Sources, ""), Region);
      // Each copy now knows the condition that chose the pointer.
      FAM.invalidate(F, PreservedAnalyses::none());
      FAM.invalidate(F, CorrelatedValuePropagationPass().run(F, FAM));
      return true;
    }
  return false;
}

bool onsoc::unmergeSecretLocals(Function &F, const Secrecy &S,
                                FunctionAnalysisManager &FAM) {
  return unmergeLocals(
      F, FAM, [&](const AllocaInst *Local) { return S.holdsSecret(Local); });
}
