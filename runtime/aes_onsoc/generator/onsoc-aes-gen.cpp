//===- onsoc-aes-gen.cpp - Generate one back end as LLVM IR ---------------===//

#include "runtime/aes_onsoc/generator/Passes.h"

#include "mlir/Conversion/SCFToControlFlow/SCFToControlFlow.h"
#include "mlir/IR/Verifier.h"
#include "mlir/Parser/Parser.h"
#include "mlir/Pass/PassManager.h"
#include "mlir/Support/FileUtilities.h"
#include "mlir/Target/LLVMIR/Dialect/Builtin/BuiltinToLLVMIRTranslation.h"
#include "mlir/Target/LLVMIR/Dialect/LLVMIR/LLVMToLLVMIRTranslation.h"
#include "mlir/Target/LLVMIR/Export.h"
#include "mlir/Transforms/Passes.h"
#include "llvm/IR/LLVMContext.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/InitLLVM.h"
#include "llvm/Support/ToolOutputFile.h"
#include "llvm/Support/WithColor.h"

using namespace mlir;
using namespace onsoc::aes;
namespace cl = llvm::cl;

static cl::OptionCategory Category("Generator options");
static cl::opt<std::string> BackendName("backend", cl::Required,
                                        cl::desc("The CPU to generate for"),
                                        cl::value_desc("name"),
                                        cl::cat(Category));
static cl::opt<MasterSource> Master("master", cl::desc("The master key is"),
                                    masterSourceNames(),
                                    cl::init(MasterSource::Pointer),
                                    cl::cat(Category));
static cl::opt<bool>
    IrqsOff("irqs-off",
            cl::desc("Declare that callers must have interrupts off"),
            cl::cat(Category));
static cl::opt<std::string>
    Prefix("prefix",
           cl::desc("Starts each routine's name (default: onsoc_aes_BACKEND)"),
           cl::cat(Category));
static cl::list<std::string> Without("without", cl::CommaSeparated,
                                     cl::desc("Leave these routines out"),
                                     cl::value_desc("names"),
                                     cl::cat(Category));
static cl::opt<unsigned> Vectors(
    "vectors",
    cl::desc("Have this many registers of blocks in flight wherever they fit"),
    cl::cat(Category));
static cl::opt<bool> Explain("explain",
                             cl::desc("Say how each loop spends its registers"),
                             cl::cat(Category));
static cl::opt<std::string> OutputPath("o", cl::desc("The file to write"),
                                       cl::value_desc("file"), cl::init("-"),
                                       cl::cat(Category));

struct DescriptionFile {
  llvm::StringLiteral Name, Text;
};

/// The files of description/.
static constexpr DescriptionFile Description[] = {
#include "Description.inc"
};

/// All that the description knows of the back end.
static std::string describeBackend(const Backend &Target) {
  constexpr const char *Fact = R"mlir(
    func.func private @{0}() -> i1 {{
      %answer = arith.constant {1}
      return %answer : i1
    })mlir";
  return llvm::formatv(Fact, "has_aes_instructions", Target.hasAes()).str() +
         llvm::formatv(Fact, "has_spare_registers", Target.hasSpareRegisters())
             .str();
}

/// The files call each other, so they are verified only once they are together.
static OwningOpRef<ModuleOp> parseDescription(MLIRContext &Context) {
  OwningOpRef<ModuleOp> Module = ModuleOp::create(UnknownLoc::get(&Context));
  (*Module)->setAttr(BackendAttribute, StringAttr::get(&Context, BackendName));
  const Backend *Target = getBackend(*Module);
  if (!Target)
    return nullptr;
  ParserConfig Config(&Context, /*verifyAfterParse=*/false);
  if (failed(parseSourceString(describeBackend(*Target), Module->getBody(),
                               Config)))
    return nullptr;
  for (auto [Name, Text] : Description)
    if (failed(parseSourceString(Text, Module->getBody(), Config, Name)))
      return nullptr;
  if (failed(verify(*Module)))
    return nullptr;
  return Module;
}

static LogicalResult dropRoutines(ModuleOp Module) {
  for (const std::string &Name : Without) {
    auto Routine = Module.lookupSymbol<func::FuncOp>(Name);
    if (!Routine || !Routine.isPublic())
      return emitError(Module.getLoc()) << "there is no routine " << Name;
    Routine.erase();
  }
  return success();
}

static void addPasses(PassManager &Passes) {
  auto InlineAndFold = [&] {
    Passes.addPass(createInlinerPass());
    Passes.addPass(createCanonicalizerPass());
  };
  Passes.addPass(createSymbolDCEPass());
  Passes.addPass(createBindMasterKey({Master}));
  InlineAndFold();
  Passes.addPass(createSpecializeKeySizes());
  Passes.addPass(createCanonicalizerPass());
  Passes.addPass(createPlanRegisters({Vectors, Explain}));
  Passes.addPass(createInterleaveBlocks());
  Passes.addPass(createFuseRounds());
  Passes.addPass(createPlaceRoundKeys());
  InlineAndFold();
  Passes.addPass(createSymbolDCEPass());
  Passes.addPass(createExpandTweaks());
  Passes.addPass(createExpandDots());
  Passes.addPass(createExpandToPermutes());
  Passes.addPass(createSelectInstructions());
  Passes.addPass(createSCFToControlFlowPass());
  Passes.addNestedPass<func::FuncOp>(createMem2Reg());
  Passes.addPass(createShareConstants());
  std::string Start = Prefix.empty() ? "onsoc_aes_" + BackendName : Prefix;
  Passes.addPass(createLowerToLlvm({Start + "_", IrqsOff}));
}

static LogicalResult writeIr(ModuleOp Module) {
  llvm::LLVMContext Context;
  std::unique_ptr<llvm::Module> Ir =
      translateModuleToLLVMIR(Module, Context, BackendName);
  if (!Ir)
    return failure();
  std::string Error;
  std::unique_ptr<llvm::ToolOutputFile> Output =
      openOutputFile(OutputPath, &Error);
  if (!Output)
    return emitError(Module.getLoc(), Error);
  Output->os() << *Ir;
  Output->keep();
  return success();
}

static void printDiagnostic(Diagnostic &Message) {
  bool IsError = Message.getSeverity() == DiagnosticSeverity::Error;
  raw_ostream &Out = IsError
                         ? llvm::WithColor::error(llvm::errs(), "onsoc-aes-gen")
                         : llvm::errs();
  if (auto Place = Message.getLocation()->findInstanceOf<FileLineColLoc>();
      Place && IsError)
    Out << Place.getFilename().getValue() << ':' << Place.getLine() << ": ";
  Out << Message << '\n';
}

int main(int Argc, char **Argv) {
  llvm::InitLLVM Init(Argc, Argv);
  registerAsmPrinterCLOptions();
  registerPassManagerCLOptions();
  cl::HideUnrelatedOptions(Category);
  cl::ParseCommandLineOptions(Argc, Argv, "Generates register-only AES\n");

  DialectRegistry Registry;
  registerDialects(Registry);
  registerBuiltinDialectTranslation(Registry);
  registerLLVMDialectTranslation(Registry);
  MLIRContext Context(Registry, MLIRContext::Threading::DISABLED);
  Context.getDiagEngine().registerHandler(printDiagnostic);

  OwningOpRef<ModuleOp> Module = parseDescription(Context);
  if (!Module)
    return EXIT_FAILURE;
  PassManager Passes(&Context);
  addPasses(Passes);
  if (failed(dropRoutines(*Module)) ||
      failed(applyPassManagerCLOptions(Passes)) ||
      failed(Passes.run(*Module)) || failed(writeIr(*Module)))
    return EXIT_FAILURE;
  return EXIT_SUCCESS;
}
