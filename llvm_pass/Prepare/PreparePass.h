//===- PreparePass.h - The first half of confinement ------------*- C++ -*-===//
//
// Runs before the stock optimiser. Finds the functions that touch a secret,
// reshapes each so that its secrets are SSA values, and shields it.
//
//===----------------------------------------------------------------------===//

#ifndef ONSOC_LLVM_PASS_PREPARE_PREPAREPASS_H
#define ONSOC_LLVM_PASS_PREPARE_PREPAREPASS_H

#include "llvm/IR/PassManager.h"

namespace onsoc {

struct PreparePass : llvm::PassInfoMixin<PreparePass> {
  llvm::PreservedAnalyses run(llvm::Module &M,
                              llvm::ModuleAnalysisManager &MAM);
  static bool isRequired() { return true; }

  /// Whether a later pass counts for a profile or for coverage. Unlike the
  /// sanitizers, that does not show in the IR.
  static inline bool CountersWillFollow = false;
};

/// Whether the pass has yet to run on a module with annotations.
bool needsPreparing(const llvm::Module &M);

/// Refuses a module with secrets whose code the linker would generate.
struct RefuseLTOPass : llvm::PassInfoMixin<RefuseLTOPass> {
  llvm::PreservedAnalyses run(llvm::Module &M,
                              llvm::ModuleAnalysisManager &MAM);
  static bool isRequired() { return true; }
};

} // namespace onsoc

#endif // ONSOC_LLVM_PASS_PREPARE_PREPAREPASS_H
