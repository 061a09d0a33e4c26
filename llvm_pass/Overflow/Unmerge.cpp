//===- Unmerge.cpp - One pointer for each kind of memory ------------------===//
//
// A cipher often points its output at a local for the last block. Whether a
// store is then allowed depends on a condition elsewhere, which the verifier
// does not follow. So the code after the merge is duplicated.
//
//===----------------------------------------------------------------------===//

#include "llvm_pass/Overflow/Steps.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/Instructions.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/Cloning.h"

using namespace llvm;
using namespace onsoc;

/// Each merge may double a function.
static constexpr unsigned MostMerges = 3;

static bool leadsToLocal(const Value *Pointer) {
  return isa<AllocaInst>(getUnderlyingObject(Pointer));
}

/// The one predecessor from which \p Phi gets a local, if it gets other memory
/// from the rest.
static BasicBlock *sourceOfLocal(const PHINode &Phi) {
  if (!Phi.getType()->isPointerTy() ||
      count_if(Phi.incoming_values(), leadsToLocal) != 1 ||
      none_of(Phi.incoming_values(), [](const Value *V) {
        return !leadsToLocal(V) && !isa<Constant>(V);
      }))
    return nullptr;
  return Phi.getIncomingBlock(*find_if(Phi.incoming_values(), leadsToLocal));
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

static bool unmergeOne(Function &F) {
  const DominatorTree Tree(F);
  for (BasicBlock &Merge : F)
    for (const PHINode &Phi : Merge.phis()) {
      BasicBlock *Predecessor = sourceOfLocal(Phi);
      if (!Predecessor || any_of(predecessors(&Merge), [&](BasicBlock *From) {
            return Tree.dominates(&Merge, From);
          }))
        continue;
      SmallVector<BasicBlock *> Region;
      Tree.getDescendants(&Merge, Region);
      if (!all_of(Region, canDuplicate))
        continue;
      duplicateFor(*Predecessor, Region);
      return true;
    }
  return false;
}

PreservedAnalyses UnmergePass::run(Function &F, FunctionAnalysisManager &) {
  unsigned Done = 0;
  while (Done < MostMerges && unmergeOne(F))
    ++Done;
  return Done ? PreservedAnalyses::none() : PreservedAnalyses::all();
}
