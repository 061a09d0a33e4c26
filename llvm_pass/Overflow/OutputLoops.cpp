//===- OutputLoops.cpp - Loops that write an output stay simple -----------===//
//
// The verifier must show that no byte of an output is written twice. A loop of
// unknown length that is vectorised and unrolled becomes five, each with its
// own guard, and a few of those in a row are more than it can search.
//
//===----------------------------------------------------------------------===//

#include "llvm_pass/IR/Marker.h"
#include "llvm_pass/Overflow/Steps.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/ScalarEvolution.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"
#include "llvm/Transforms/Utils/LoopUtils.h"

using namespace llvm;
using namespace onsoc;

/// It follows addresses through calls, but not through memory: a store that it
/// misses is only harder to prove.
static SmallVector<StoreInst *> storesToOutputs(Module &M) {
  SetVector<Value *> Addresses;
  for (Function &Copy : make_filter_range(M, isFreshCopy)) {
    const Signature Declared = Signature::of(Copy);
    for (Argument &A : Copy.args())
      if (Declared.argument(A.getArgNo()) == Kind::OutputPointer)
        Addresses.insert(&A);
    for (Instruction &I : instructions(Copy))
      if (markerOf(I) == Marker::OutputPointer)
        Addresses.insert(&I);
  }
  SmallVector<StoreInst *> Stores;
  for (size_t Next = 0; Next < Addresses.size(); ++Next)
    for (const Use &U : Addresses[Next]->uses()) {
      User *By = U.getUser();
      auto *Call = dyn_cast<CallBase>(By);
      if (Function *Callee = Call ? Call->getCalledFunction() : nullptr;
          Callee && isFreshCopy(*Callee) && !Callee->isVarArg())
        Addresses.insert(Callee->getArg(U.getOperandNo()));
      else if (isa<GetElementPtrInst, PHINode, SelectInst>(By) || markerOf(*By))
        Addresses.insert(By);
      else if (isa<StoreInst>(By) && U.getOperandNo() == 1)
        Stores.push_back(cast<StoreInst>(By));
    }
  return Stores;
}

PreservedAnalyses KeepOutputLoopsSimplePass::run(Module &M,
                                                 ModuleAnalysisManager &MAM) {
  auto &FAM = MAM.getResult<FunctionAnalysisManagerModuleProxy>(M).getManager();
  for (StoreInst *Store : storesToOutputs(M)) {
    Function &F = *Store->getFunction();
    Loop *L = FAM.getResult<LoopAnalysis>(F).getLoopFor(Store->getParent());
    if (!L)
      continue;
    if (!FAM.getResult<ScalarEvolutionAnalysis>(F).getSmallConstantTripCount(L))
      addStringMetadataToLoop(L, "llvm.loop.isvectorized", 1);
    addStringMetadataToLoop(L, "llvm.loop.unroll.runtime.disable", 1);
  }
  return PreservedAnalyses::all();
}
