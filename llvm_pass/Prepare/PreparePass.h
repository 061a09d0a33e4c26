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

/// On a function to which a later pass would add counters, for a profile or for
/// coverage. Unlike the sanitizers, those have no attribute of LLVM's.
inline constexpr llvm::StringLiteral CountedAttribute = "onsoc-counted";

struct PreparePass : llvm::PassInfoMixin<PreparePass> {
  llvm::PreservedAnalyses run(llvm::Module &M,
                              llvm::ModuleAnalysisManager &MAM);
  static bool isRequired() { return true; }
};

bool hasAnnotations(const llvm::Module &M);

/// Whether the pass has yet to run on a module with annotations.
bool needsPreparing(const llvm::Module &M);

} // namespace onsoc

#endif // ONSOC_LLVM_PASS_PREPARE_PREPAREPASS_H
