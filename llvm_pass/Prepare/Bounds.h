//===- Bounds.h - Which stores need their limits checked --------*- C++ -*-===//

#ifndef ONSOC_LLVM_PASS_PREPARE_BOUNDS_H
#define ONSOC_LLVM_PASS_PREPARE_BOUNDS_H

#include "llvm/IR/PassManager.h"

namespace onsoc {

/// Gives the calls of IR/Bound.h to each store into an array whose index or
/// length is not constant. It needs the types that the front end put in GEPs.
void boundStores(llvm::Function &F);

/// Drops the bounds that are known to hold.
struct FoldBoundsPass : llvm::PassInfoMixin<FoldBoundsPass> {
  llvm::PreservedAnalyses run(llvm::Function &F,
                              llvm::FunctionAnalysisManager &FAM);
};

} // namespace onsoc

#endif // ONSOC_LLVM_PASS_PREPARE_BOUNDS_H
