//===- Excerpts.cpp - Errors in merged bitcode ----------------------------===//

#include "llvm_pass/Link/Excerpts.h"
#include "llvm_pass/Diagnostics.h"
#include "llvm/IR/DiagnosticInfo.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/SourceMgr.h"

using namespace llvm;
using namespace onsoc;

static cl::opt<bool> Excerpts("onsoc-excerpts",
                              cl::desc("Show the source line of each error"));

static void show(SourceMgr::DiagKind Kind, const SourcePosition &Where,
                 StringRef Text) {
  SourceMgr Sources;
  SMLoc Location;
  if (Where.Line && sys::fs::is_regular_file(Where.File))
    if (auto File = MemoryBuffer::getFile(Where.File))
      Location = Sources.FindLocForLineAndColumn(
          Sources.AddNewSourceBuffer(std::move(*File), {}), Where.Line,
          Where.Column);
  if (Location.isValid())
    return Sources.PrintMessage(errs(), Location, Kind, Text);
  const std::string Position = Where.File + ":" + std::to_string(Where.Line) +
                               ":" + std::to_string(Where.Column);
  SMDiagnostic(Where.File.empty() ? "" : Position, Kind, Text)
      .print(nullptr, errs());
}

PreservedAnalyses ShowExcerptsPass::run(Module &M, ModuleAnalysisManager &) {
  if (!Excerpts)
    return PreservedAnalyses::all();
  LLVMContext &Context = M.getContext();
  redirectDiagnostics(Context, [&Context, HasFailed = false](
                                   Severity Level, const SourcePosition &Where,
                                   StringRef Text) mutable {
    // Clang decides whether a warning is shown.
    if (Level == Severity::Warning)
      return Context.diagnose(DiagnosticInfoGeneric(Text, DS_Warning));
    // It must also hear of an error, or it would write an object.
    if (Level == Severity::Error && !std::exchange(HasFailed, true))
      Context.emitError("the linked code cannot be confined:");
    show(Level == Severity::Error ? SourceMgr::DK_Error : SourceMgr::DK_Note,
         Where, Text);
  });
  return PreservedAnalyses::all();
}
