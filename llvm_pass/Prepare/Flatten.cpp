//===- Flatten.cpp - Choices without branches -----------------------------===//
//
// Clang emits a branch for `?:`, `&&` and `||`. Where both sides merely
// compute, both are computed, whatever that costs, and a select takes the one
// wanted.
//
//===----------------------------------------------------------------------===//

#include "llvm_pass/Prepare/Steps.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/Local.h"

using namespace llvm;
using namespace onsoc;

/// Where \p Side leads, if it can be run unconditionally; otherwise itself.
static BasicBlock *beyond(BasicBlock *Side) {
  const bool OnlyComputes = all_of(drop_end(*Side), [](Instruction &I) {
    return !isa<PHINode>(I) && isSafeToSpeculativelyExecute(&I);
  });
  return OnlyComputes && Side->getSinglePredecessor() &&
                 Side->getSingleSuccessor()
             ? Side->getSingleSuccessor()
             : Side;
}

static bool flatten(BranchInst &Branch) {
  BasicBlock *Head = Branch.getParent();
  BasicBlock *Then = Branch.getSuccessor(0), *Else = Branch.getSuccessor(1);
  BasicBlock *Join = beyond(Then);
  if (Then == Else || Join != beyond(Else))
    return false;

  SmallVector<BasicBlock *, 2> Sides;
  for (BasicBlock *Side : {Then, Else})
    if (Side != Join) {
      hoistAllInstructionsInto(Head, &Branch, Side);
      Sides.push_back(Side);
    }
  IRBuilder<> B(&Branch);
  for (PHINode &Phi : Join->phis()) {
    auto From = [&](BasicBlock *Side) {
      return Phi.getIncomingValueForBlock(Side == Join ? Head : Side);
    };
    Value *Chosen =
        B.CreateSelect(Branch.getCondition(), From(Then), From(Else));
    if (Sides.size() == 2)
      Phi.addIncoming(Chosen, Head);
    else
      Phi.setIncomingValueForBlock(Head, Chosen);
  }
  ReplaceInstWithInst(&Branch, BranchInst::Create(Join));
  DeleteDeadBlocks(Sides, nullptr, /*KeepOneInputPHIs=*/true);
  return true;
}

bool onsoc::flattenSecretBranches(Function &F, const Secrecy &S) {
  SmallVector<WeakVH> Branches;
  for (BasicBlock &BB : F)
    if (auto *Branch = dyn_cast<BranchInst>(BB.getTerminator());
        Branch && Branch->isConditional() && S.isSecret(Branch->getCondition()))
      Branches.emplace_back(Branch);
  return count_if(Branches, [](Value *Branch) {
    return Branch && flatten(*cast<BranchInst>(Branch));
  });
}
