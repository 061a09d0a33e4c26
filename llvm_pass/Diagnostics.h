//===- Diagnostics.h - Errors, warnings and notes ---------------*- C++ -*-===//

#ifndef ONSOC_LLVM_PASS_DIAGNOSTICS_H
#define ONSOC_LLVM_PASS_DIAGNOSTICS_H

#include "llvm/ADT/Twine.h"
#include "llvm/IR/DiagnosticHandler.h"
#include <functional>
#include <memory>
#include <string>

namespace llvm {
class DILocation;
class Function;
class Instruction;
class LLVMContext;
class Module;
} // namespace llvm

namespace onsoc {

struct SourcePosition {
  /// Empty if the position is not known.
  std::string File;
  unsigned Line = 0, Column = 0;
};

SourcePosition positionOf(const llvm::Function &F);
/// The innermost frame of \p Loc that lies in the file of \p F, so that an
/// error names the user's line rather than one in <immintrin.h>.
SourcePosition positionOf(const llvm::DILocation *Loc, const llvm::Function &F);
SourcePosition positionOf(const llvm::Instruction &I);

/// The name of \p F as the source spells it, in quotes.
std::string quoted(const llvm::Function &F);

enum class Severity { Error, Warning, Note };

/// Passes everything on to the handler that it has replaced.
struct ForwardingHandler : llvm::DiagnosticHandler {
  explicit ForwardingHandler(std::unique_ptr<llvm::DiagnosticHandler> Next)
      : Next(std::move(Next)) {}

  bool handleDiagnostics(const llvm::DiagnosticInfo &Info) override {
    return Next->handleDiagnostics(Info);
  }
  bool isAnalysisRemarkEnabled(llvm::StringRef Pass) const override {
    return Next->isAnalysisRemarkEnabled(Pass);
  }
  bool isMissedOptRemarkEnabled(llvm::StringRef Pass) const override {
    return Next->isMissedOptRemarkEnabled(Pass);
  }
  bool isPassedOptRemarkEnabled(llvm::StringRef Pass) const override {
    return Next->isPassedOptRemarkEnabled(Pass);
  }
  bool isAnyRemarkEnabled() const override {
    return Next->isAnyRemarkEnabled();
  }

  std::unique_ptr<llvm::DiagnosticHandler> Next;
};

using DiagnosticSink =
    std::function<void(Severity, const SourcePosition &, llvm::StringRef)>;
/// For a front end that can show source lines: sends \p Sink what report() says
/// in \p Context, until the context's handler is replaced.
void redirectDiagnostics(llvm::LLVMContext &Context, DiagnosticSink Sink);

void report(llvm::Module &M, Severity S, const SourcePosition &Where,
            const llvm::Twine &Message);

/// Notes each call by which the line of \p I was inlined.
void noteInlining(llvm::Instruction &I);

/// Whether an error was reported on \p M, which then must not be compiled.
bool wasRefused(const llvm::Module &M);
unsigned errorCount(const llvm::Module &M);

} // namespace onsoc

#endif // ONSOC_LLVM_PASS_DIAGNOSTICS_H
