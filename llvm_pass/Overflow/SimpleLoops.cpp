//===- SimpleLoops.cpp - Loops that the verifier can follow ---------------===//
//
// A loop that is vectorised and unrolled becomes up to five, each with its own
// guard. That is too many in two cases:
//
//   - It writes an output, for an unknown length. The verifier must show that
//     no byte is written twice.
//   - It writes the stack, and a guard compares that with the caller's memory.
//     The scalar loop then starts at either of two indexes, and the verifier
//     loses its bound.
//
//===----------------------------------------------------------------------===//

#include "llvm_pass/IR/Marker.h"
#include "llvm_pass/IR/Overflow.h"
#include "llvm_pass/Overflow/Steps.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/Analysis/LoopAccessAnalysis.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/ScalarEvolution.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/Transforms/Utils/LoopUtils.h"

using namespace llvm;
using namespace onsoc;

using Addresses = SetVector<const Value *>;

/// Those that come from the roots' parameters of some kinds. It follows calls,
/// but not memory: a loop that it misses is only harder to prove.
static Addresses addressesFrom(Module &M, function_ref<bool(Kind)> IsWanted) {
  Addresses Found;
  for (Function &Copy : make_filter_range(M, isFreshCopy)) {
    const Signature Declared = Signature::of(Copy);
    for (auto [A, P] : zip(Copy.args(), Declared.Parameters))
      if (A.getType()->isPointerTy() && IsWanted(P.K))
        Found.insert(&A);
    for (Instruction &I : instructions(Copy))
      if (markerOf(I) == Marker::OutputPointer)
        Found.insert(&I);
  }
  for (size_t Next = 0; Next < Found.size(); ++Next)
    for (const Use &U : Found[Next]->uses()) {
      const User *By = U.getUser();
      const auto *Call = dyn_cast<CallBase>(By);
      if (Function *Callee = Call ? Call->getCalledFunction() : nullptr;
          Callee && isFreshCopy(*Callee) && !Callee->isVarArg())
        Found.insert(Callee->getArg(U.getOperandNo()));
      else if (isa<GetElementPtrInst, PHINode, SelectInst>(By) || markerOf(*By))
        Found.insert(By);
    }
  return Found;
}

template <typename Access>
static bool accesses(const Loop &L,
                     function_ref<bool(const Value *)> IsWanted) {
  return any_of(L.blocks(), [&](const BasicBlock *BB) {
    return any_of(*BB, [&](const Instruction &I) {
      return isa<Access>(I) && IsWanted(getLoadStorePointerOperand(&I));
    });
  });
}

PreservedAnalyses KeepLoopsSimplePass::run(Module &M,
                                           ModuleAnalysisManager &MAM) {
  auto &FAM = MAM.getResult<FunctionAnalysisManagerModuleProxy>(M).getManager();
  const Addresses Outputs =
      addressesFrom(M, [](Kind K) { return K == Kind::OutputPointer; });
  const Addresses Callers = addressesFrom(M, [](Kind) { return true; });
  auto IsOutput = [&](const Value *V) { return Outputs.contains(V); };
  auto IsCallers = [&](const Value *V) { return Callers.contains(V); };

  for (Function &F : make_filter_range(M, isFreshCopy))
    for (Loop *L : FAM.getResult<LoopAnalysis>(F).getLoopsInPreorder()) {
      if (!L->isInnermost())
        continue;
      const bool IsCautious = F.hasFnAttribute(CautiousAttribute);
      const bool IsVariable =
          !FAM.getResult<ScalarEvolutionAnalysis>(F).getSmallConstantTripCount(
              L);
      const bool NeedsGuard =
          (IsCautious || (accesses<LoadInst>(*L, IsCallers) &&
                          accesses<StoreInst>(*L, std::not_fn(IsOutput)))) &&
          FAM.getResult<LoopAccessAnalysis>(F)
              .getInfo(*L)
              .getNumRuntimePointerChecks();
      if (NeedsGuard ||
          (IsVariable && (IsCautious || accesses<StoreInst>(*L, IsOutput)))) {
        addStringMetadataToLoop(L, "llvm.loop.isvectorized", 1);
        addStringMetadataToLoop(L, "llvm.loop.unroll.runtime.disable", 1);
      }
    }
  return PreservedAnalyses::all();
}
