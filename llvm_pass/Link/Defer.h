//===- Defer.h - Leaving confinement to the link ----------------*- C++ -*-===//
//
// Under -flto, any function may turn out to be given secrets by another file.
// So a file is written as the front end left it, and is optimised and confined
// once the linker has merged it with the others.
//
//===----------------------------------------------------------------------===//

#ifndef ONSOC_LLVM_PASS_LINK_DEFER_H
#define ONSOC_LLVM_PASS_LINK_DEFER_H

#include "llvm/IR/PassManager.h"
#include <memory>

namespace llvm {
class PassInstrumentationCallbacks;
} // namespace llvm

namespace onsoc {

/// Whether the command line asks for deferral.
bool wantsDeferring();

/// Readies a module for the linker, if that is wanted and possible.
struct DeferPass : llvm::PassInfoMixin<DeferPass> {
  DeferPass() = default;
  /// Also has \p Callbacks skip the optional passes that follow a deferral.
  explicit DeferPass(llvm::PassInstrumentationCallbacks &Callbacks);

  llvm::PreservedAnalyses run(llvm::Module &M, llvm::ModuleAnalysisManager &);
  static bool isRequired() { return true; }

private:
  std::shared_ptr<bool> HasDeferred = std::make_shared<bool>(false);
};

/// Whether \p M has annotations that wait for the link.
bool isDeferred(const llvm::Module &M);

/// Undoes DeferPass, in a module that may have been merged from several.
struct ResumePass : llvm::PassInfoMixin<ResumePass> {
  llvm::PreservedAnalyses run(llvm::Module &M, llvm::ModuleAnalysisManager &);
  static bool isRequired() { return true; }
};

/// Refuses a module with secrets that is compiled for LTO, but not deferred.
struct RefuseLTOPass : llvm::PassInfoMixin<RefuseLTOPass> {
  llvm::PreservedAnalyses run(llvm::Module &M, llvm::ModuleAnalysisManager &);
  static bool isRequired() { return true; }
};

} // namespace onsoc

#endif // ONSOC_LLVM_PASS_LINK_DEFER_H
