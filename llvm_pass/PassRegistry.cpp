//===- PassRegistry.cpp - The IR passes, by name --------------------------===//

#include "llvm_pass/PassRegistry.h"
#include "llvm_pass/Link/Defer.h"
#include "llvm_pass/Link/IndirectCalls.h"
#include "llvm_pass/Link/Policy.h"
#include "llvm_pass/Lower/Passes.h"
#include "llvm_pass/Prepare/PreparePass.h"
#include "llvm_pass/Prepare/Steps.h"
#include "llvm/Passes/PassBuilder.h"

using namespace llvm;
using namespace onsoc;

template <typename Pass, typename Manager = ModulePassManager>
static void registerPass(PassBuilder &Builder, StringRef Name) {
  // For -print-after and its kin.
  if (PassInstrumentationCallbacks *Callbacks =
          Builder.getPassInstrumentationCallbacks())
    Callbacks->addClassToPassName(Pass::name(), Name);
  Builder.registerPipelineParsingCallback(
      [Name](StringRef Wanted, Manager &Passes,
             ArrayRef<PassBuilder::PipelineElement>) {
        if (Wanted == Name)
          Passes.addPass(Pass());
        return Wanted == Name;
      });
}

void onsoc::registerPassNames(PassBuilder &Builder) {
  registerPass<ResumePass>(Builder, "onsoc-resume");
  registerPass<PolicyPass>(Builder, "onsoc-policy");
  registerPass<DeferPass>(Builder, "onsoc-defer");
  registerPass<PromoteCallsPass>(Builder, "onsoc-promote-calls");
  registerPass<PreparePass>(Builder, "onsoc-prepare");
  registerLoweringPasses(Builder);
  registerPrepareSteps(Builder);
}
