//===- Excerpts.h - Errors in merged bitcode --------------------*- C++ -*-===//
//
// When Clang compiles bitcode it has no source, and prints a position as part
// of the message. Editors and people expect FILE:LINE:COLUMN first.
//
//===----------------------------------------------------------------------===//

#ifndef ONSOC_LLVM_PASS_LINK_EXCERPTS_H
#define ONSOC_LLVM_PASS_LINK_EXCERPTS_H

#include "llvm/IR/PassManager.h"

namespace onsoc {

/// If the command line asks, has later errors shown as a front end would show
/// them, with their lines of source.
struct ShowExcerptsPass : llvm::PassInfoMixin<ShowExcerptsPass> {
  llvm::PreservedAnalyses run(llvm::Module &M, llvm::ModuleAnalysisManager &);
  static bool isRequired() { return true; }
};

} // namespace onsoc

#endif // ONSOC_LLVM_PASS_LINK_EXCERPTS_H
