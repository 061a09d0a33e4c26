//===- Subroutine.cpp - Private copies of helpers -------------------------===//

#include "llvm_pass/IR/Subroutine.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/Analysis/InstructionSimplify.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"
#include "llvm/Transforms/Utils/Cloning.h"
#include "llvm/Transforms/Utils/Local.h"

using namespace llvm;
using namespace onsoc;

bool onsoc::isSubroutine(const Function &F) {
  return F.hasFnAttribute(SubroutineAttribute);
}

Function *onsoc::calledSubroutine(const Value &V) {
  const auto *Call = dyn_cast<CallInst>(&V);
  Function *Callee = Call ? Call->getCalledFunction() : nullptr;
  return Callee && isSubroutine(*Callee) ? Callee : nullptr;
}

SmallVector<CallInst *> onsoc::subroutineCallsIn(Function &F) {
  SmallVector<CallInst *> Calls;
  for (Instruction &I : instructions(F))
    if (calledSubroutine(I))
      Calls.push_back(cast<CallInst>(&I));
  return Calls;
}

static void collectSubroutines(Function &F, SetVector<Function *> &Found) {
  for (const CallInst *Call : subroutineCallsIn(F))
    if (Function *Callee = Call->getCalledFunction(); !Found.contains(Callee)) {
      collectSubroutines(*Callee, Found);
      Found.insert(Callee);
    }
}

SmallVector<Function *> onsoc::subroutinesOf(Function &F) {
  SetVector<Function *> Found;
  collectSubroutines(F, Found);
  return SmallVector<Function *>(Found.getArrayRef());
}

uint64_t onsoc::expandedSize(Function &F) {
  SmallVector<Function *> Order = subroutinesOf(F);
  Order.push_back(&F);
  DenseMap<const Function *, uint64_t> Sizes;
  for (Function *Next : Order) {
    uint64_t Size = Next->getInstructionCount();
    for (const CallInst *Call : subroutineCallsIn(*Next))
      Size = SaturatingAdd(Size, Sizes.at(Call->getCalledFunction()));
    Sizes[Next] = Size;
  }
  return Sizes.at(&F);
}

bool onsoc::inlineSubroutines(Function &F) {
  const SmallVector<CallInst *> Calls = subroutineCallsIn(F);
  if (Calls.empty() || expandedSize(F) > LargestExpansion)
    return false;
  for (CallInst *Call : Calls) {
    InlineFunctionInfo Info;
    if (!InlineFunction(*Call, Info).isSuccess())
      reportFatalInternalError("onsoc: a subroutine cannot be inlined");
  }
  // The structs of results would count as live secrets.
  for (BasicBlock &BB : F)
    SimplifyInstructionsInBlock(&BB);
  return true;
}

Function &onsoc::moveBody(Function &Old, FunctionType *Type) {
  Function &New = *Function::Create(Type, Old.getLinkage());
  Old.getParent()->getFunctionList().insert(Old.getIterator(), &New);
  New.copyAttributesFrom(&Old);
  New.setAttributes(AttributeList::get(
      Old.getContext(), Old.getAttributes().getFnAttrs(), {}, {}));
  New.takeName(&Old);
  New.setSubprogram(Old.getSubprogram());
  Old.setSubprogram(nullptr);
  New.splice(New.begin(), &Old);
  return New;
}
