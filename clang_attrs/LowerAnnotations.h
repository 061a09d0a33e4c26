//===- LowerAnnotations.h - From Clang's IR to onsoc's ----------*- C++ -*-===//

#ifndef ONSOC_CLANG_ATTRS_LOWERANNOTATIONS_H
#define ONSOC_CLANG_ATTRS_LOWERANNOTATIONS_H

#include "llvm/IR/PassManager.h"

namespace onsoc {

/// Restates what Clang emits for `annotate` attributes in the terms of
/// docs/ir-contract.md.
struct LowerAnnotationsPass : llvm::PassInfoMixin<LowerAnnotationsPass> {
  llvm::PreservedAnalyses run(llvm::Module &M, llvm::ModuleAnalysisManager &);
  static bool isRequired() { return true; }

  /// Whether line tables were requested only for onsoc's errors. If so, a
  /// module with no annotations drops them, to save compile time.
  static inline bool LinesAreOnlyForErrors = false;
};

/// Whether the pass has yet to run on a module with annotations.
bool needsLowering(const llvm::Module &M);

} // namespace onsoc

#endif // ONSOC_CLANG_ATTRS_LOWERANNOTATIONS_H
