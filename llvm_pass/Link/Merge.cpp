//===- Merge.cpp - What onsoc does inside lld -----------------------------===//

#include "llvm_pass/Link/Merge.h"
#include "llvm/Bitcode/BitcodeWriter.h"
#include "llvm/IR/Module.h"
#include "llvm/Passes/PassBuilder.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/Process.h"
#include "llvm/Transforms/IPO/GlobalDCE.h"
#include "llvm/Transforms/IPO/LowerTypeTests.h"
#include "llvm/Transforms/IPO/WholeProgramDevirt.h"

using namespace llvm;
using namespace onsoc;

static cl::opt<std::string>
    MergedPath("onsoc-merge-to",
               cl::desc("Write the merged module there, and end the link"));
static cl::opt<std::string>
    FlagsPath("onsoc-merge-flags-to",
              cl::desc("Write there the flags that Clang needs for it"));
static cl::opt<bool>
    Discard("onsoc-discard-merged",
            cl::desc("The merged module is among the inputs, as an object"));

static void writeFile(StringRef Path, function_ref<void(raw_ostream &)> Write) {
  std::error_code EC;
  raw_fd_ostream Out(Path, EC);
  if (EC)
    reportFatalUsageError(createFileError(Path, EC));
  Write(Out);
}

/// Clang takes these from its command line, even where the module says them.
static void writeFlags(const Module &M, raw_ostream &Out) {
  Out << "--target=" << M.getTargetTriple().str() << '\n';
  if (M.getTargetTriple().isThumb())
    Out << "-mthumb\n";
  if (const auto *Abi =
          dyn_cast_or_null<MDString>(M.getModuleFlag("target-abi"));
      Abi && M.getTargetTriple().isRISCV())
    Out << "-mabi=" << Abi->getString() << '\n';
  static constexpr StringLiteral Models[] = {"tiny", "small", "kernel",
                                             "medium", "large"};
  if (const std::optional<CodeModel::Model> Model = M.getCodeModel())
    Out << "-mcmodel=" << Models[*Model] << '\n';
}

namespace {

struct HandOverPass : PassInfoMixin<HandOverPass> {
  static PreservedAnalyses run(Module &M, ModuleAnalysisManager &) {
    writeFile(MergedPath,
              [&](raw_ostream &Out) { WriteBitcodeToFile(M, Out); });
    writeFile(FlagsPath, [&](raw_ostream &Out) { writeFlags(M, Out); });
    sys::Process::Exit(0, /*NoCleanup=*/true);
  }
  static bool isRequired() { return true; }
};

struct DiscardPass : PassInfoMixin<DiscardPass> {
  static PreservedAnalyses run(Module &M, ModuleAnalysisManager &) {
    M.dropAllReferences();
    for (GlobalValue &G : make_early_inc_range(M.global_values())) {
      G.removeDeadConstantUsers();
      G.eraseFromParent();
    }
    for (NamedMDNode &Named : make_early_inc_range(M.named_metadata()))
      if (&Named != M.getModuleFlagsMetadata())
        M.eraseNamedMetadata(&Named);
    M.setModuleInlineAsm("");
    return PreservedAnalyses::none();
  }
  static bool isRequired() { return true; }
};

} // namespace

void onsoc::registerLinkerPasses(PassBuilder &Builder) {
  Builder.registerFullLinkTimeOptimizationEarlyEPCallback(
      [](ModulePassManager &Passes, OptimizationLevel) {
        if (Discard)
          Passes.addPass(DiscardPass());
        if (MergedPath.empty())
          return;
        Passes.addPass(GlobalDCEPass());
        // Only a link lowers the type tests of -fwhole-program-vtables and CFI.
        Passes.addPass(WholeProgramDevirtPass(nullptr, nullptr));
        Passes.addPass(LowerTypeTestsPass(nullptr, nullptr));
        Passes.addPass(LowerTypeTestsPass(
            nullptr, nullptr, lowertypetests::DropTestKind::Assume));
        Passes.addPass(HandOverPass());
      });
}
