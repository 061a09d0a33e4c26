//===- Policy.h - Annotations by name ---------------------------*- C++ -*-===//
//
// -fonsoc-policy. The syntax is the verifier's, and so is its parser.
//
//===----------------------------------------------------------------------===//

#ifndef ONSOC_LLVM_PASS_LINK_POLICY_H
#define ONSOC_LLVM_PASS_LINK_POLICY_H

#include "llvm/IR/PassManager.h"

namespace onsoc {

bool hasPolicy();

/// Gives each function that the policy names its signature.
struct PolicyPass : llvm::PassInfoMixin<PolicyPass> {
  llvm::PreservedAnalyses run(llvm::Module &M, llvm::ModuleAnalysisManager &);
  static bool isRequired() { return true; }
};

} // namespace onsoc

#endif // ONSOC_LLVM_PASS_LINK_POLICY_H
