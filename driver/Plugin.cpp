//===- Plugin.cpp - The entry point of onsoc.so ---------------------------===//
//
// Clang loads the one library twice: by -fplugin for the attributes, which
// register themselves, and by -fpass-plugin for this.
//
//===----------------------------------------------------------------------===//

#include "clang_attrs/LowerAnnotations.h"
#include "clang_attrs/PublicMembers.h"
#include "llvm_pass/Backend/Backend.h"
#include "llvm_pass/Diagnostics.h"
#include "llvm_pass/Link/Defer.h"
#include "llvm_pass/Link/Excerpts.h"
#include "llvm_pass/Link/Policy.h"
#include "llvm_pass/PassRegistry.h"
#include "llvm_pass/Prepare/PreparePass.h"
#include "llvm/Passes/PassBuilder.h"
#include "llvm/Plugins/PassPlugin.h"

using namespace llvm;
using namespace onsoc;

static void registerPasses(PassBuilder &Builder) {
  registerPassNames(Builder);
  Builder.registerPipelineStartEPCallback(
      [&Builder](ModulePassManager &Passes, OptimizationLevel) {
        // A file with no annotations of its own may yet be confined.
        if (hasPolicy() || wantsDeferring())
          LowerAnnotationsPass::LinesAreOnlyForErrors = false;
        Passes.addPass(ShowExcerptsPass());
        Passes.addPass(CheckOverrunsPass());
        Passes.addPass(LowerAnnotationsPass());
        Passes.addPass(ResumePass());
        Passes.addPass(PolicyPass());
        if (wantsDeferring())
          Passes.addPass(DeferPass(*Builder.getPassInstrumentationCallbacks()));
        Passes.addPass(PreparePass());
      });
  Builder.registerOptimizerLastEPCallback([](ModulePassManager &Passes,
                                             OptimizationLevel,
                                             ThinOrFullLTOPhase Phase) {
    if (Phase != ThinOrFullLTOPhase::None)
      Passes.addPass(RefuseLTOPass());
  });
}

static bool generateCode(Module &M, TargetMachine &TM, CodeGenFileType Type,
                         raw_pwrite_stream &Out) {
  if (needsLowering(M) || needsPreparing(M) || isDeferred(M))
    report(M, Severity::Error, {},
           "onsoc's annotations were not processed, as LLVM's passes are "
           "disabled");
  return generateConfinedCode(M, TM, Type, Out);
}

extern "C" [[gnu::visibility("default")]] PassPluginLibraryInfo
llvmGetPassPluginInfo() {
  return {LLVM_PLUGIN_API_VERSION, "onsoc", ONSOC_VERSION, registerPasses,
          generateCode};
}
