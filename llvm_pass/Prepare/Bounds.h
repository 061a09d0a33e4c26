//===- Bounds.h - Which accesses need their limits checked ------*- C++ -*-===//

#ifndef ONSOC_LLVM_PASS_PREPARE_BOUNDS_H
#define ONSOC_LLVM_PASS_PREPARE_BOUNDS_H

#include "llvm/ADT/SmallPtrSet.h"
#include "llvm/IR/Argument.h"
#include "llvm/IR/PassManager.h"

namespace onsoc {

/// Gives the calls of IR/Bound.h to each access to an array whose index or
/// length is not constant. It needs the types that the front end put in GEPs.
void boundAccesses(llvm::Function &F);

/// Whether boundAccesses would know the array of a store to \p Address.
bool isInArray(llvm::Value *Address);
/// The parameters through which \p F may write at an offset that has no bound.
/// \p IsIndexed answers the same for the parameters of its callees.
llvm::SmallPtrSet<const llvm::Argument *, 2>
indexedParametersOf(llvm::Function &F,
                    llvm::function_ref<bool(const llvm::Argument &)> IsIndexed);

/// Drops the bounds that are known to hold and, unless the function is
/// cautious, those of loads.
struct FoldBoundsPass : llvm::PassInfoMixin<FoldBoundsPass> {
  llvm::PreservedAnalyses run(llvm::Function &F,
                              llvm::FunctionAnalysisManager &FAM);
};

} // namespace onsoc

#endif // ONSOC_LLVM_PASS_PREPARE_BOUNDS_H
