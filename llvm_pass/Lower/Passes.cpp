//===- Passes.cpp - The order of the lowering steps -----------------------===//

#include "llvm_pass/Lower/Passes.h"
#include "llvm_pass/Analysis/SecretLiveness.h"
#include "llvm_pass/Diagnostics.h"
#include "llvm_pass/IR/Shield.h"
#include "llvm_pass/Lower/Lower.h"
#include "llvm_pass/Lower/Strategy.h"
#include "llvm_pass/Target/TargetHooks.h"
#include "llvm_pass/Trace.h"
#include "llvm/IR/Module.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/Passes/PassBuilder.h"
#include "llvm/Target/TargetMachine.h"

using namespace llvm;
using namespace onsoc;

namespace {

struct Step {
  /// Of the pass, after "onsoc-", and of its trace.
  StringLiteral Name;
  void (*Run)(Function &, const TargetHooks &);

  void operator()(Function &F, const TargetHooks &T) const {
    Run(F, T);
    if (isTraced(Name))
      trace(Name) << "gives\n" << F;
  }
};

/// Runs one step alone, on the shielded functions.
struct StepPass : PassInfoMixin<StepPass> {
  explicit StepPass(const Step &Taken) : Taken(Taken) {}
  PreservedAnalyses run(Module &M, ModuleAnalysisManager &);
  static bool isRequired() { return true; }

  const Step &Taken;
};

} // namespace

static bool isThrifty(const Function &F) {
  return Strategy::of(F).uses(Strategy::Thrift);
}

static constexpr Step Reorder{
    "reorder", [](Function &F, const TargetHooks &T) {
      computeLazily(F, Secrecy(F),
                    isThrifty(F) ? 0
                                 : T.generalBytes() / 2 + T.vectorBytes() / 2);
    }};
static constexpr Step Rematerialise{
    "rematerialise", [](Function &F, const TargetHooks &) {
      rematerialise(F, Secrecy(F), isThrifty(F));
    }};
static constexpr Step Clamp{"clamp-remainders", clampRemainders};
static constexpr Step Divide{"expand-divisions", expandDivisions};
static constexpr Step Harden{"harden", harden};
static constexpr Step Record{"emit-records", emitRecords};
static constexpr Step Fence{
    "fence", [](Function &F, const TargetHooks &) { fenceOrder(F); }};

static unsigned liveBytes(Function &F) {
  return SecretLiveness(F, Secrecy(F)).peakBytes();
}

unsigned onsoc::lower(Function &F, const TargetHooks &T) {
  if (!staysInRegisters(F)) {
    Divide(F, T);
    Harden(F, T);
    Record(F, T);
    return 0;
  }
  unsigned LiveBytes = liveBytes(F);
  if (!F.hasFnAttribute(ScheduledAttribute) &&
      (isThrifty(F) || LiveBytes > T.generalBytes() / 2)) {
    Reorder(F, T);
    Rematerialise(F, T);
    LiveBytes = liveBytes(F);
  }
  Clamp(F, T);
  Divide(F, T);
  Harden(F, T);
  Record(F, T);
  if (Strategy::of(F).uses(Strategy::Fence))
    Fence(F, T);
  return LiveBytes;
}

PreservedAnalyses StepPass::run(Module &M, ModuleAnalysisManager &) {
  // A plugin is not given the tool's TargetMachine.
  const Triple &Platform = M.getTargetTriple();
  std::string Unused;
  const Target *Found = TargetRegistry::lookupTarget(Platform, Unused);
  const std::unique_ptr<TargetMachine> TM(
      Found ? Found->createTargetMachine(Platform, "", "", {}, std::nullopt)
            : nullptr);
  for (Function &F : make_filter_range(M, isShielded)) {
    if (const auto T = TM ? TargetHooks::create(F, *TM) : nullptr)
      Taken(F, *T);
    else
      report(M, Severity::Error, positionOf(F),
             quoted(F) + " cannot be confined for '" + Platform.str() + "'");
  }
  return PreservedAnalyses::none();
}

void onsoc::registerLoweringPasses(PassBuilder &Builder) {
  Builder.registerPipelineParsingCallback(
      [](StringRef Name, ModulePassManager &Passes,
         ArrayRef<PassBuilder::PipelineElement>) {
        if (Name.consume_front("onsoc-"))
          for (const Step *S : {&Reorder, &Rematerialise, &Clamp, &Divide,
                                &Harden, &Record, &Fence})
            if (Name == S->Name) {
              Passes.addPass(StepPass(*S));
              return true;
            }
        return false;
      });
}
