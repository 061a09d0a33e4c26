//===- Diagnostics.cpp - Errors, warnings and notes -----------------------===//

#include "llvm_pass/Diagnostics.h"
#include "llvm/Demangle/Demangle.h"
#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/DiagnosticInfo.h"
#include "llvm/IR/DiagnosticPrinter.h"
#include "llvm/IR/Instruction.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

using namespace llvm;
using namespace onsoc;

static constexpr StringLiteral RefusedFlag = "onsoc.refused";

namespace {

struct Diagnostic : DiagnosticInfo {
  Diagnostic(onsoc::Severity Level, SourcePosition Where, std::string Text)
      : DiagnosticInfo(kind(), Level == onsoc::Severity::Error     ? DS_Error
                               : Level == onsoc::Severity::Warning ? DS_Warning
                                                                   : DS_Note),
        Level(Level), Where(std::move(Where)), Text(std::move(Text)) {}

  void print(DiagnosticPrinter &Out) const override {
    if (!Where.File.empty())
      Out << Where.File << ":" << Where.Line << ":" << Where.Column << ": ";
    Out << Text;
  }

  static int kind() {
    static const int Kind = getNextAvailablePluginDiagnosticKind();
    return Kind;
  }
  static bool classof(const DiagnosticInfo *Info) {
    return Info->getKind() == kind();
  }

  onsoc::Severity Level;
  SourcePosition Where;
  std::string Text;
};

struct Redirector : ForwardingHandler {
  Redirector(LLVMContext &Context, DiagnosticSink Sink)
      : ForwardingHandler(Context.getDiagnosticHandler()),
        Sink(std::move(Sink)) {}

  bool handleDiagnostics(const DiagnosticInfo &Info) override {
    const auto *Own = dyn_cast<Diagnostic>(&Info);
    if (!Own)
      return ForwardingHandler::handleDiagnostics(Info);
    Sink(Own->Level, Own->Where, Own->Text);
    return true;
  }

  DiagnosticSink Sink;
};

} // namespace

static std::string pathOf(const DIScope &Scope) {
  // Debug information splits a path where it leaves the working directory.
  SmallString<128> Path(Scope.getFilename());
  if (!sys::fs::exists(Path))
    sys::path::make_absolute(Scope.getDirectory(), Path);
  return Path.str().str();
}

static SourcePosition positionOfFrame(const DILocation &Frame) {
  return {pathOf(*Frame.getScope()), Frame.getLine(), Frame.getColumn()};
}

/// Whether \p Frame lies in the main file of another translation unit than that
/// of \p Outer, as it may after a link.
static bool isInOtherSource(const DILocation &Frame,
                            const DISubprogram &Outer) {
  const DICompileUnit *Unit = Frame.getScope()->getSubprogram()->getUnit();
  return Unit && Unit != Outer.getUnit() &&
         sys::path::filename(Frame.getFilename()) ==
             sys::path::filename(Unit->getFilename());
}

static const DILocation *frameToShow(const DILocation *Loc, const Function &F) {
  const DISubprogram *SP = F.getSubprogram();
  while (Loc &&
         (!Loc->getLine() || !SP ||
          (Loc->getFile() != SP->getFile() && !isInOtherSource(*Loc, *SP))))
    Loc = Loc->getInlinedAt();
  return Loc;
}

SourcePosition onsoc::positionOf(const Function &F) {
  const DISubprogram *SP = F.getSubprogram();
  return SP ? SourcePosition{pathOf(*SP), SP->getLine(), 1} : SourcePosition{};
}

SourcePosition onsoc::positionOf(const DILocation *Loc, const Function &F) {
  const DILocation *Frame = frameToShow(Loc, F);
  return Frame ? positionOfFrame(*Frame) : positionOf(F);
}

SourcePosition onsoc::positionOf(const Instruction &I) {
  return positionOf(I.getDebugLoc().get(), *I.getFunction());
}

std::string onsoc::quoted(const Function &F) {
  return "'" + demangle(F.getName()) + "'";
}

void onsoc::redirectDiagnostics(LLVMContext &Context, DiagnosticSink Sink) {
  Context.setDiagnosticHandler(
      std::make_unique<Redirector>(Context, std::move(Sink)));
}

void onsoc::report(Module &M, Severity S, const SourcePosition &Where,
                   const Twine &Message) {
  if (S == Severity::Error)
    M.getOrInsertNamedMetadata(RefusedFlag)
        ->addOperand(MDNode::get(M.getContext(), {}));
  M.getContext().diagnose(Diagnostic(S, Where, Message.str()));
}

void onsoc::noteInlining(Instruction &I) {
  const DILocation *Frame =
      frameToShow(I.getDebugLoc().get(), *I.getFunction());
  for (; Frame && Frame->getInlinedAt(); Frame = Frame->getInlinedAt())
    report(*I.getModule(), Severity::Note,
           positionOfFrame(*Frame->getInlinedAt()),
           "in the call to '" + Frame->getScope()->getSubprogram()->getName() +
               "' here");
}

bool onsoc::wasRefused(const Module &M) {
  return M.getNamedMetadata(RefusedFlag);
}

unsigned onsoc::errorCount(const Module &M) {
  return wasRefused(M) ? M.getNamedMetadata(RefusedFlag)->getNumOperands() : 0;
}
