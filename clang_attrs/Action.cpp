//===- Action.cpp - The plugin's part in parsing a file -------------------===//

#include "clang_attrs/Annotation.h"
#include "clang_attrs/Constants.h"
#include "clang_attrs/Entries.h"
#include "clang_attrs/LowerAnnotations.h"
#include "clang_attrs/OnChip.h"
#include "clang_attrs/Placement.h"
#include "clang_attrs/PublicMembers.h"
#include "clang_attrs/SecretFields.h"
#include "clang_attrs/SymbolTable.h"
#include "llvm_pass/Diagnostics.h"
#include "llvm_pass/Prepare/PreparePass.h"
#include "clang/AST/ASTConsumer.h"
#include "clang/AST/ASTContext.h"
#include "clang/Basic/DiagnosticFrontend.h"
#include "clang/Basic/SourceManager.h"
#include "clang/Frontend/CompilerInstance.h"
#include "clang/Frontend/FrontendPluginRegistry.h"
#include "llvm/IR/Module.h"
#include "llvm/Passes/PassBuilder.h"
#include "llvm/Plugins/PassPlugin.h"

using namespace clang;
using namespace onsoc;

/// Shows a diagnostic of the LLVM passes as Clang shows its own.
static void show(CompilerInstance &Compiler, Severity Level,
                 const SourcePosition &Where, StringRef Message) {
  SourceManager &Sources = Compiler.getSourceManager();
  SourceLocation Location;
  if (OptionalFileEntryRef File =
          Sources.getFileManager().getOptionalFileRef(Where.File);
      File && Where.Line) {
    FileID ID = Sources.translateFile(*File);
    if (ID.isInvalid())
      ID = Sources.createFileID(*File, SourceLocation(), SrcMgr::C_User);
    Location =
        Sources.translateLineCol(ID, Where.Line, std::max(Where.Column, 1U));
  }
  static constexpr unsigned IDs[] = {diag::err_fe_backend_plugin,
                                     diag::warn_fe_backend_plugin,
                                     diag::note_fe_backend_plugin};
  DiagnosticsEngine &Diags = Compiler.getDiagnostics();
  // The limit is against errors that follow from the first, as these do not.
  Diags.setErrorLimit(0);
  const unsigned ID = IDs[static_cast<unsigned>(Level)];
  if (Location.isValid() || Where.File.empty())
    Diags.Report(Location, ID) << Message;
  else
    Diags.Report(ID)
        << (Where.File + ":" + Twine(Where.Line) + ": " + Message).str();
}

/// The LLVMContext is out of a plugin's reach until the first pass runs.
static void showDiagnosticsOfPasses(CompilerInstance &Compiler) {
  auto Redirect = [&Compiler, Done = false](StringRef, llvm::Any Unit) mutable {
    const auto *M = llvm::any_cast<const llvm::Module *>(&Unit);
    if (M && !std::exchange(Done, true))
      redirectDiagnostics((*M)->getContext(), [&Compiler](auto &&...Said) {
        show(Compiler, Said...);
      });
  };
  Compiler.getCodeGenOpts().PassBuilderCallbacks.emplace_back(
      [Redirect](llvm::PassBuilder &Builder) {
        Builder.getPassInstrumentationCallbacks()
            ->registerBeforeNonSkippedPassCallback(Redirect);
      });
}

namespace {

/// Sees each declaration before Clang's code generator does.
class Consumer : public ASTConsumer {
public:
  Consumer(CompilerInstance &Compiler, bool PrintsEntries)
      : Compiler(Compiler), PrintsEntries(PrintsEntries) {
    parsedAnnotations().clear();
    showDiagnosticsOfPasses(Compiler);
  }

  bool HandleTopLevelDecl(DeclGroupRef Group) override {
    if (mayHaveAnnotations() && !Compiler.getDiagnostics().hasErrorOccurred())
      for (Decl *D : Group) {
        keepSecretsOutOfConstants(*D);
        markWholeStructUses(*D);
        annotatePublicMembers(*D);
        symbols().annotateLocalFunctions(*D);
      }
    return true;
  }

  void HandleTagDeclDefinition(TagDecl *Tag) override {
    if (const auto *Record = dyn_cast<RecordDecl>(Tag))
      checkFields(*Record);
  }

  void HandleTranslationUnit(ASTContext &Context) override {
    if (!mayHaveAnnotations() || Compiler.getDiagnostics().hasErrorOccurred())
      return;
    for (auto [D, What] : parsedAnnotations())
      checkReachesDefinition(*D, What);
    if (Context.getLangOpts().CompilingPCH ||
        Compiler.getDiagnostics().hasErrorOccurred())
      return;
    if (PrintsEntries)
      return printEntries(Compiler, llvm::outs());
    checkOnChipSources(Context);
    // Inline functions are compiled last, and may predate an
    // ONSOC_SECRET_FIELD.
    keepSecretsOutOfConstants(*Context.getTranslationUnitDecl());
    markWholeStructUses(*Context.getTranslationUnitDecl());
    annotatePublicMembers(*Context.getTranslationUnitDecl());
    symbols().emit();
    Symbols.reset();
  }

private:
  bool mayHaveAnnotations() const {
    return !parsedAnnotations().empty() ||
           Compiler.getASTContext().getExternalSource();
  }

  SymbolTable &symbols() {
    return Symbols ? *Symbols : Symbols.emplace(Compiler);
  }

  CompilerInstance &Compiler;
  const bool PrintsEntries;
  std::optional<SymbolTable> Symbols;
};

class Action : public PluginASTAction {
  ActionType getActionType() override { return AddBeforeMainAction; }

  bool ParseArgs(const CompilerInstance &,
                 const std::vector<std::string> &Arguments) override {
    PrintsEntries = llvm::is_contained(Arguments, "print-entries");
    return true;
  }

  std::unique_ptr<ASTConsumer> CreateASTConsumer(CompilerInstance &Compiler,
                                                 StringRef) override {
    if (llvm::none_of(Compiler.getPassPlugins(), [](const auto &Plugin) {
          return Plugin->getPluginName() == "onsoc";
        })) {
      show(
          Compiler, Severity::Error, {},
          "onsoc is loaded by -fplugin but not by -fpass-plugin; use onsoc-cc");
      return nullptr;
    }
    // Errors need lines even without -g.
    CodeGenOptions &Options = Compiler.getCodeGenOpts();
    const bool AddsLines =
        Options.getDebugInfo() == llvm::codegenoptions::NoDebugInfo;
    if (AddsLines)
      Options.setDebugInfo(llvm::codegenoptions::LocTrackingOnly);
    LowerAnnotationsPass::LinesAreOnlyForErrors = AddsLines;
    if (Options.hasProfileIRInstr() || Options.hasProfileCSIRInstr() ||
        Options.hasSanitizeCoverage() || !Options.CoverageDataFile.empty())
      Options.DefaultFunctionAttrs.push_back(CountedAttribute.str());
    return std::make_unique<Consumer>(Compiler, PrintsEntries);
  }

  bool PrintsEntries = false;
};

} // namespace

static FrontendPluginRegistry::Add<Action>
    Registration("onsoc", "keeps secrets in registers");
