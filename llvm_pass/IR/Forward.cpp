//===- Forward.cpp - A function that hands its work on --------------------===//

#include "llvm_pass/IR/Forward.h"
#include "llvm/IR/DebugInfoMetadata.h"

using namespace llvm;

void onsoc::startAfresh(Function &F, IRBuilderBase &B) {
  for (BasicBlock &BB : F)
    BB.dropAllReferences();
  while (!F.empty())
    F.begin()->eraseFromParent();
  F.setPersonalityFn(nullptr);
  B.SetInsertPoint(BasicBlock::Create(F.getContext(), "", &F));
  if (DISubprogram *Scope = F.getSubprogram())
    B.SetCurrentDebugLocation(
        DILocation::get(F.getContext(), Scope->getLine(), 0, Scope));
}

Value *onsoc::forwardArguments(IRBuilderBase &B, Function &Callee) {
  Function &F = *B.GetInsertBlock()->getParent();
  CallInst *Call = B.CreateCall(
      &Callee, to_vector_of<Value *>(make_pointer_range(F.args())));
  Call->setCallingConv(Callee.getCallingConv());
  Call->setAttributes(
      Callee.getAttributes().removeFnAttributes(F.getContext()));
  return Call;
}

void onsoc::createReturn(IRBuilderBase &B, Value *Result) {
  if (Result->getType()->isVoidTy())
    B.CreateRetVoid();
  else
    B.CreateRet(Result);
}
