//===- Checks.cpp - Indexes that the verifier can bound -------------------===//

#include "llvm_pass/IR/Bound.h"
#include "llvm_pass/Lower/Lower.h"
#include "llvm_pass/Overflow/Steps.h"
#include "llvm_pass/Target/TargetHooks.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/MDBuilder.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"

using namespace llvm;
using namespace onsoc;

namespace {

/// One for a function, as each has to clear all the registers.
class Trap {
public:
  explicit Trap(Function &F) : F(F) {}

  BasicBlock *block() {
    if (Block)
      return Block;
    IRBuilder<> B(Block = BasicBlock::Create(F.getContext(), "", &F));
    B.CreateIntrinsic(Intrinsic::trap, {});
    B.CreateUnreachable();
    return Block;
  }

private:
  Function &F;
  BasicBlock *Block = nullptr;
};

} // namespace

void onsoc::checkBounds(Function &F, const TargetHooks &T) {
  SmallVector<CallInst *> Calls;
  for (Instruction &I : instructions(F))
    if (const auto Bound = BoundedOffset::match(I))
      Calls.push_back(Bound->Call);
  Trap OutOfBounds(F);
  for (CallInst *Call : Calls) {
    const BoundedOffset Bound = *BoundedOffset::match(*Call);
    IRBuilder<> B(Call);
    // The back end would compare one counter, and address by another.
    Value *Offset = hideFromOptimiser(B, T, Bound.Offset);
    Value *IsPast = B.CreateICmpUGT(
        Offset, ConstantInt::get(Offset->getType(), Bound.Last));
    BasicBlock *Before = Call->getParent();
    BasicBlock *After = Before->splitBasicBlock(Call);
    BranchInst *Check = BranchInst::Create(OutOfBounds.block(), After, IsPast);
    Check->setMetadata(LLVMContext::MD_prof,
                       MDBuilder(F.getContext()).createUnlikelyBranchWeights());
    ReplaceInstWithInst(Before->getTerminator(), Check);
    Call->replaceAllUsesWith(Offset);
    Call->eraseFromParent();
  }
}
