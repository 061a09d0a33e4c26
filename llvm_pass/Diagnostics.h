//===- Diagnostics.h - Errors, warnings and notes ---------------*- C++ -*-===//

#ifndef ONSOC_LLVM_PASS_DIAGNOSTICS_H
#define ONSOC_LLVM_PASS_DIAGNOSTICS_H

#include "llvm/ADT/Twine.h"
#include <functional>
#include <string>

namespace llvm {
class DILocation;
class Function;
class Instruction;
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

/// A front end that can show source lines installs one of these. Without it,
/// diagnostics go to the LLVMContext.
using DiagnosticSink =
    std::function<void(Severity, const SourcePosition &, llvm::StringRef)>;
void setDiagnosticSink(DiagnosticSink Sink);

void report(llvm::Module &M, Severity S, const SourcePosition &Where,
            const llvm::Twine &Message);

/// Notes each call by which the line of \p I was inlined.
void noteInlining(llvm::Instruction &I);

/// Whether an error was reported on \p M, which then must not be compiled.
bool wasRefused(const llvm::Module &M);

} // namespace onsoc

#endif // ONSOC_LLVM_PASS_DIAGNOSTICS_H
