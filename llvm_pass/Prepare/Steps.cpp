//===- Steps.cpp - The order of the steps, and their names ----------------===//

#include "llvm_pass/Prepare/Steps.h"
#include "llvm_pass/Prepare/Lengths.h"
#include "llvm_pass/Prepare/Names.h"
#include "llvm/Passes/PassBuilder.h"

using namespace llvm;
using namespace onsoc;

/// Gives every step the same parameters.
template <auto Run>
static bool adapted(Function &F, const Secrecy &S,
                    FunctionAnalysisManager &FAM) {
  using Type = decltype(Run);
  if constexpr (std::is_invocable_v<Type, Function &, const Secrecy &>)
    return Run(F, S);
  else if constexpr (std::is_invocable_r_v<bool, Type, Function &>)
    return Run(F);
  else if constexpr (std::is_invocable_v<Type, Function &>)
    return Run(F), true;
  else
    return Run(F, S, FAM);
}

static constexpr PrepareStep Repeated[] = {
    {"unmerge", adapted<unmergeSecretLocals>},
    {"drop-wipe-barriers", adapted<dropWipeBarriers>},
    {"recognise-fill-loops", adapted<recogniseFillLoops>},
    {"expand-short-blocks", adapted<expandShortBlockOperations>},
    {"expand-neon", adapted<expandNeonAccesses>},
    {"prefer-registers", adapted<preferRegisterOperands>},
    {"resolve-addresses", adapted<resolveAddressMarkers>},
    {"split-members", adapted<splitMembers>},
    {"drop-redundant-markers", adapted<dropRedundantMarkers>},
    {"unroll", adapted<unrollLoops>},
    {"expand-long-blocks", adapted<expandLongBlockOperations>},
    {"keep-work-out-of-outputs", adapted<keepWorkOutOfOutputs>},
    {"separate-coinciding-stores", adapted<separateCoincidingStores>},
    {"split-locals", adapted<splitRemainingLocals>},
    {"drop-member-markers", adapted<dropMemberMarkers>},
    {"flatten", adapted<flattenSecretBranches>},
    {"inline-wipes", adapted<inlineWipesAmongSecrets>},
    {"drop-burners", adapted<dropStackBurners>}};

/// Those that have a fixed place in the pipeline.
static constexpr PrepareStep Others[] = {
    {"mark-addresses", adapted<markAnnotatedAddresses>},
    {"name-variables", adapted<nameVariables>},
    {"mark-members", adapted<markMembers>},
    {"simplify-lengths", adapted<simplifyLengths>},
    {"recognise-blocks", adapted<recogniseBlockOperations>},
    {"pack-bytes", adapted<packByteArrays>},
    {"clamp-public-stores", adapted<clampPublicStores>},
    {"inline-all-wipes", adapted<inlineAllWipes>},
    {"drop-all-burners", adapted<dropAllStackBurners>}};

ArrayRef<PrepareStep> onsoc::repeatedSteps() { return Repeated; }

namespace {

struct PrepareStepPass : PassInfoMixin<PrepareStepPass> {
  explicit PrepareStepPass(const PrepareStep &Step) : Step(Step) {}

  PreservedAnalyses run(Function &F, FunctionAnalysisManager &FAM) const {
    return Step.Run(F, Secrecy(F), FAM) ? PreservedAnalyses::none()
                                        : PreservedAnalyses::all();
  }
  static bool isRequired() { return true; }

  const PrepareStep &Step;
};

} // namespace

void onsoc::registerPrepareSteps(PassBuilder &Builder) {
  Builder.registerPipelineParsingCallback(
      [](StringRef Name, FunctionPassManager &Passes,
         ArrayRef<PassBuilder::PipelineElement>) {
        if (Name.consume_front("onsoc-"))
          for (const PrepareStep &Step :
               concat<const PrepareStep>(Repeated, Others))
            if (Name == Step.Name) {
              Passes.addPass(PrepareStepPass(Step));
              return true;
            }
        return false;
      });
}
