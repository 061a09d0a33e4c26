//===- Optimise.cpp - The stock optimiser, for the copies -----------------===//

#include "llvm_pass/IR/Marker.h"
#include "llvm_pass/IR/Overflow.h"
#include "llvm_pass/IR/Shield.h"
#include "llvm_pass/Lower/Lower.h"
#include "llvm_pass/Options.h"
#include "llvm_pass/Overflow/Steps.h"
#include "llvm_pass/Prepare/Bounds.h"
#include "llvm_pass/Prepare/Steps.h"
#include "llvm_pass/Target/TargetHooks.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/PatternMatch.h"
#include "llvm/Passes/PassBuilder.h"
#include "llvm/Transforms/IPO/Inliner.h"
#include "llvm/Transforms/Scalar/SimplifyCFG.h"

using namespace llvm;
using namespace onsoc;

/// These make a branch of a select, and any select may be on a secret.
static constexpr StringLiteral HarmfulPasses[] = {
    "JumpThreadingPass", "SimpleLoopUnswitchPass", "CallSiteSplittingPass",
    "LibCallsShrinkWrapPass"};

/// What -O2 does before it inlines, and after.
static constexpr StringLiteral EarlyPipeline =
    "function(sroa,early-cse,instcombine<no-verify-fixpoint>,simplifycfg)";
static constexpr StringLiteral LatePipeline =
    "function(lower-constant-intrinsics,loop(loop-rotate,loop-deletion),"
    "loop-vectorize,infer-alignment,loop-load-elim,"
    "instcombine<no-verify-fixpoint>,simplifycfg<no-keep-loops>,slp-vectorizer,"
    "vector-combine,instcombine<no-verify-fixpoint>,loop-unroll<O2>,"
    "sroa<preserve-cfg>,infer-alignment,instcombine<no-verify-fixpoint>,"
    "loop-mssa(licm),loop-sink,instsimplify,div-rem-pairs,simplifycfg)";

bool onsoc::isFreshCopy(const Function &F) {
  return isCopy(F) && !isShielded(F);
}

static bool isAboutFreshCopy(const Any &Unit) {
  if (const auto *F = any_cast<const Function *>(&Unit))
    return isFreshCopy(**F);
  if (const auto *L = any_cast<const Loop *>(&Unit))
    return isFreshCopy(*(*L)->getHeader()->getParent());
  if (const auto *Cycle = any_cast<const LazyCallGraph::SCC *>(&Unit))
    return isFreshCopy((*Cycle)->begin()->getFunction());
  return true;
}

namespace {

/// Inlining shows which of the marked pointers lead to locals.
struct ResolveMarkersPass : PassInfoMixin<ResolveMarkersPass> {
  PreservedAnalyses run(Function &F, FunctionAnalysisManager &) {
    if (none_of(instructions(F),
                [](const Instruction &I) { return markerOf(I); }))
      return PreservedAnalyses::all();
    return resolveAddressMarkers(F, Secrecy(F)) ? PreservedAnalyses::none()
                                                : PreservedAnalyses::all();
  }
};

/// The wrapper wipes every local, so the library's own wipes may be dropped.
struct RelaxWipesPass : PassInfoMixin<RelaxWipesPass> {
  PreservedAnalyses run(Function &F, FunctionAnalysisManager &) {
    auto IsWipe = [](Value *Address, Value *Stored) {
      const auto *Local = dyn_cast<AllocaInst>(getUnderlyingObject(Address));
      return Local && Local->getAllocatedType()->isAggregateType() &&
             PatternMatch::match(Stored, PatternMatch::m_Zero());
    };
    for (Instruction &I : instructions(F))
      if (auto *Store = dyn_cast<StoreInst>(&I);
          Store && IsWipe(Store->getPointerOperand(), Store->getValueOperand()))
        Store->setVolatile(false);
      else if (auto *Fill = dyn_cast<MemSetInst>(&I);
               Fill && IsWipe(Fill->getRawDest(), Fill->getValue()))
        Fill->setVolatile(ConstantInt::getFalse(F.getContext()));
    return PreservedAnalyses::allInSet<CFGAnalyses>();
  }
};

struct UnmergePass : PassInfoMixin<UnmergePass> {
  PreservedAnalyses run(Function &F, FunctionAnalysisManager &FAM) {
    while (unmergeLocals(F, FAM, [](const AllocaInst *) { return true; }))
      FAM.invalidate(F, SimplifyCFGPass().run(F, FAM));
    return PreservedAnalyses::all();
  }
};

struct FitTargetPass : PassInfoMixin<FitTargetPass> {
  PreservedAnalyses run(Function &F, FunctionAnalysisManager &FAM) {
    const std::unique_ptr<TargetHooks> T = TargetHooks::create(F, TM);
    if (F.hasFnAttribute(CautiousAttribute))
      askToLimitRemainders(F);
    clampRemainders(F, *T);
    // Before the vectoriser can choose an extension that is not to be used.
    T->tune(F);
    // The cost model is of the old features, and is never invalidated.
    FAM.clear(F, F.getName());
    return PreservedAnalyses::none();
  }

  TargetMachine &TM;
};

struct KeepWorkOutOfOutputsPass : PassInfoMixin<KeepWorkOutOfOutputsPass> {
  PreservedAnalyses run(Module &M, ModuleAnalysisManager &MAM) {
    auto &FAM =
        MAM.getResult<FunctionAnalysisManagerModuleProxy>(M).getManager();
    bool Changed = false;
    for (Function &F : M)
      if (isFreshCopy(F) && isAnnotated(F))
        Changed |= keepWorkOutOfOutputsAcrossCalls(F, FAM);
    if (!Changed)
      return PreservedAnalyses::all();
    // The stock inliner erases only what it has inlined itself.
    while (std::exchange(Changed, false))
      for (Function &F : make_early_inc_range(M))
        if (isFreshCopy(F) && F.use_empty()) {
          FAM.clear(F, F.getName());
          F.eraseFromParent();
          Changed = true;
        }
    return PreservedAnalyses::none();
  }
};

} // namespace

void onsoc::optimiseCopies(Module &M, TargetMachine &TM) {
  PassInstrumentationCallbacks Gate;
  Gate.registerShouldRunOptionalPassCallback(
      [](StringRef Pass, const Any &Unit) {
        return isAboutFreshCopy(Unit) && !is_contained(HarmfulPasses, Pass);
      });
  LoopAnalysisManager LAM;
  FunctionAnalysisManager FAM;
  CGSCCAnalysisManager CGAM;
  ModuleAnalysisManager MAM;
  PassBuilder Builder(&TM, PipelineTuningOptions(), std::nullopt, &Gate);
  Builder.registerModuleAnalyses(MAM);
  Builder.registerCGSCCAnalyses(CGAM);
  Builder.registerFunctionAnalyses(FAM);
  Builder.registerLoopAnalyses(LAM);
  Builder.crossRegisterProxies(LAM, FAM, CGAM, MAM);
  Builder.registerPeepholeEPCallback(
      [](FunctionPassManager &Passes, OptimizationLevel) {
        Passes.addPass(ResolveMarkersPass());
        Passes.addPass(FoldBoundsPass());
      });

  ModulePassManager Passes;
  Passes.addPass(createModuleToFunctionPassAdaptor(ResolveMarkersPass()));
  cantFail(Builder.parsePassPipeline(Passes, EarlyPipeline));
  Passes.addPass(createModuleToFunctionPassAdaptor(FoldBoundsPass()));
  Passes.addPass(createModuleToFunctionPassAdaptor(UnmergePass()));
  Builder.registerCGSCCOptimizerLateEPCallback(
      [](CGSCCPassManager &Passes, OptimizationLevel) {
        Passes.addPass(createCGSCCToFunctionPassAdaptor(RelaxWipesPass()));
      });
  Passes.addPass(KeepWorkOutOfOutputsPass());
  Passes.addPass(Builder.buildInlinerPipeline(OptimizationLevel::O2,
                                              ThinOrFullLTOPhase::None));
  Passes.addPass(createModuleToFunctionPassAdaptor(FitTargetPass{{}, TM}));
  Passes.addPass(KeepLoopsSimplePass());
  cantFail(Builder.parsePassPipeline(Passes, LatePipeline));
  Passes.addPass(createModuleToFunctionPassAdaptor(FoldBoundsPass()));
  // A sealed access costs as much for one byte as for eight.
  if (overflowMode() == OverflowMode::Sealed)
    cantFail(
        Builder.parsePassPipeline(Passes, "function(load-store-vectorizer)"));
  Passes.run(M, MAM);
}
