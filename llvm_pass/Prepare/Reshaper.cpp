//===- Reshaper.cpp - Secrets into SSA values -----------------------------===//

#include "llvm_pass/Prepare/Reshaper.h"
#include "llvm_pass/IR/Marker.h"
#include "llvm_pass/Link/IndirectCalls.h"
#include "llvm_pass/Prepare/Inliner.h"
#include "llvm_pass/Prepare/Steps.h"
#include "llvm/Passes/PassBuilder.h"

using namespace llvm;
using namespace onsoc;

static FunctionPassManager pipeline(StringRef Text) {
  FunctionPassManager Passes;
  cantFail(PassBuilder().parsePassPipeline(Passes, Text));
  return Passes;
}

Reshaper::Reshaper(FunctionAnalysisManager &FAM, Inliner &Helpers)
    : FAM(FAM), Helpers(Helpers),
      // Nothing here may forward a store to a load: that would bypass the
      // marker of a secret local before it has been moved to the values.
      Simplify(pipeline("sroa<preserve-cfg>,instsimplify,simplifycfg")),
      FoldQueries(pipeline("lower-constant-intrinsics")),
      // Unswitching, jump threading and switch tables are left out on purpose,
      // and LICM because what it hoists would have to be parked.
      Optimise(pipeline(
          "instcombine<no-verify-fixpoint>,aggressive-instcombine,"
          "sroa<preserve-cfg>,early-cse<memssa>,dse,adce,simplifycfg")) {}

void onsoc::canonicalise(Function &F, FunctionAnalysisManager &FAM) {
  F.removeFnAttr(Attribute::OptimizeNone);
  markMembers(F);
  FAM.invalidate(F, PreservedAnalyses::none());
  pipeline("mem2reg,lower-expect,simplifycfg,loop(loop-rotate)").run(F, FAM);
}

void Reshaper::apply(FunctionPassManager &Passes, Function &F) {
  FAM.invalidate(F, PreservedAnalyses::none());
  Passes.run(F, FAM);
}

/// Takes the first step that changes anything. Each relies on those before it
/// having nothing left to do.
bool Reshaper::takeStep(Function &F) {
  if (recogniseBlockOperations(F))
    return true;
  const Secrecy S(F);
  if (Helpers.inlineCalls(F, S))
    return true;
  // Only now, as inlining may have shown which function a pointer holds.
  if (promoteIndirectCalls(F))
    return true;
  // llvm.objectsize takes the address of a local, but needs the inlining done.
  if (FAM.invalidate(F, PreservedAnalyses::none());
      !FoldQueries.run(F, FAM).areAllPreserved())
    return true;
  return dropWipeBarriers(F, S) || expandShortBlockOperations(F, S) ||
         expandNeonAccesses(F, S) || resolveAddressMarkers(F, S) ||
         splitMembers(F, S) || dropRedundantMarkers(F, S) ||
         unrollLoops(F, S, FAM) || expandLongBlockOperations(F, S, FAM) ||
         splitRemainingLocals(F, S) || flattenSecretBranches(F, S);
}

void Reshaper::simplify(Function &F) {
  packByteArrays(F);
  apply(Simplify, F);
}

bool Reshaper::settle(Function &F) {
  bool Changed = false;
  while (takeStep(F)) {
    simplify(F);
    Changed = true;
  }
  return Changed;
}

void Reshaper::run(Function &F) {
  if (F.hasFnAttribute(ScheduledAttribute)) {
    resolveAddressMarkers(F, Secrecy(F));
    return;
  }
  canonicalise(F, FAM);
  simplify(F);
  settle(F);
  // Optimising can make a secret outlive a call, or reveal a constant index.
  do
    apply(Optimise, F);
  while (settle(F));
}
