//===- Reshaper.h - Secrets into SSA values ---------------------*- C++ -*-===//
//
// The pipeline for confined functions. It is the same at every optimisation
// level, and has no pass that makes a branch or an address out of a value.
//
//===----------------------------------------------------------------------===//

#ifndef ONSOC_LLVM_PASS_PREPARE_RESHAPER_H
#define ONSOC_LLVM_PASS_PREPARE_RESHAPER_H

#include "llvm/IR/PassManager.h"

namespace onsoc {

class Inliner;

/// The first passes, for a confined function and for the helpers that it
/// inlines. They are cheapest while the code is still small.
void canonicalise(llvm::Function &F, llvm::FunctionAnalysisManager &FAM);

class Reshaper {
public:
  Reshaper(llvm::FunctionAnalysisManager &FAM, Inliner &Helpers);

  void run(llvm::Function &F);

private:
  llvm::StringRef takeStep(llvm::Function &F);
  bool staysWithinBudget(llvm::Function &F, unsigned Largest);
  void simplify(llvm::Function &F);
  bool settle(llvm::Function &F);
  void apply(llvm::FunctionPassManager &Passes, llvm::Function &F);

  llvm::FunctionAnalysisManager &FAM;
  Inliner &Helpers;
  llvm::FunctionPassManager Simplify, FoldQueries, Optimise;
  /// The instructions that the steps have gone over in this function.
  uint64_t Work = 0;
};

} // namespace onsoc

#endif // ONSOC_LLVM_PASS_PREPARE_RESHAPER_H
